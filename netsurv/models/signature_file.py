"""The signature's JSON file.

Files outlive releases. A change to what a file holds or means takes a new `kind` or a higher
`version`, beside these classes: what they accept today must open whole in every later release.
Unknown fields are refused, since ignoring one could change a prediction.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator

from ..data.clinical_columns import MISSING
from ..data.covariate_coding import CovariateCoding, Term
from ..data.formats.files import FilePath
from ..errors import InputError, examples
from .baseline import Baseline
from .bayes_signature import BayesSignature
from .clinical_score import ClinicalScore
from .scale_check import TrainingRange
from .signature import Signature

_HEADER = {"format": "netsurv-signature", "version": 1, "kind": "cox"}
_CLINICAL_KIND = "clinical-cox"
_BAYES_KIND = "naive-bayes"
_BAYES_FIELDS = ("horizon", "prior", "mean_score")
_MAX_BYTES = 100_000_000

_NonNegative = Annotated[float, Field(ge=0)]
_Positive = Annotated[float, Field(gt=0)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class _Gene(_Strict):
    gene: Annotated[str, Field(min_length=1)]
    coef: float
    centre: float
    spread: _Positive


class _BayesGene(_Strict):
    gene: Annotated[str, Field(min_length=1)]
    centre: float
    spread: _Positive
    step: _Positive
    low_mean: float
    high_mean: float
    low_sd: _Positive
    high_sd: _Positive
    evidence: _Positive


class _Baseline(_Strict):
    times: Annotated[list[_NonNegative], Field(min_length=1)]
    cumulative_hazard: list[_NonNegative]
    last_time: _NonNegative

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if len(self.times) != len(self.cumulative_hazard):
            raise ValueError("times and cumulative_hazard differ in length")
        if (np.diff(self.times) <= 0).any() or max(self.times, default=0) > self.last_time:
            raise ValueError("times must rise, up to last_time")
        if (np.diff(self.cumulative_hazard) < 0).any():
            raise ValueError("cumulative_hazard must not fall")
        return self


class _StratumBaseline(_Baseline):
    times: list[_NonNegative]  # a stratum may have no events


class _Term(_Strict):
    column: str
    level: str | None
    coef: float
    centre: float
    spread: _Positive


class _TrainingRange(_Strict):
    score_spread: _NonNegative
    largest_distance: _NonNegative


class _Score(_Strict):
    provenance: dict[str, JsonValue]
    cutoff: float
    time_unit: Literal["days", "weeks", "months", "years"] | None
    transform: Literal["none", "log2", "log2cpm"]
    library_genes: Annotated[int, Field(ge=1)]
    training_range: _TrainingRange


class _BayesVersion1(_Score):
    cutoff: Annotated[float, Field(gt=0, lt=1)]
    genes: list[_BayesGene]
    horizon: _Positive
    prior: Annotated[float, Field(gt=0, lt=1)]
    mean_score: Annotated[float, Field(ge=0, le=1)]

    @model_validator(mode="after")
    def _genes_count_once(self) -> Self:
        _refuse_repeats([gene.gene for gene in self.genes])
        return self


class _GeneScore(_Score):
    genes: list[_Gene]

    @model_validator(mode="after")
    def _genes_count_once(self) -> Self:
        _refuse_repeats([gene.gene for gene in self.genes])
        if unused := [gene.gene for gene in self.genes if gene.coef == 0]:
            raise ValueError(f"the coefficient of {examples(unused)} is 0")
        return self


class _CoxVersion1(_GeneScore):
    baseline: _Baseline


class _ClinicalCoxVersion1(_GeneScore):
    covariates: dict[str, Annotated[list[str], Field(min_length=1)] | None]
    terms: list[_Term]
    strata: list[str]
    baselines: Annotated[dict[str, _StratumBaseline], Field(min_length=1)]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        _refuse_repeats([f"{term.column}: {term.level}" for term in self.terms])
        for levels in self.covariates.values():
            _refuse_repeats([level.casefold() for level in levels or ()])
        for term in self.terms:
            allowed = self.covariates.get(term.column) or (None, MISSING)
            if term.column not in self.covariates or term.level not in allowed:
                raise ValueError(f"a term of {examples([term.column])} is not among the covariates")
        if (list(self.baselines) == [""]) == bool(self.strata):
            raise ValueError("the baselines do not match the strata")
        return self


_Stored = _CoxVersion1 | _ClinicalCoxVersion1 | _BayesVersion1
_KINDS: dict[object, type[_Stored]] = {
    _BAYES_KIND: _BayesVersion1,
    _HEADER["kind"]: _CoxVersion1,
    _CLINICAL_KIND: _ClinicalCoxVersion1,
}


def write_signature(signature: Signature, path: FilePath) -> None:
    fields = {
        "provenance": dict(signature.provenance),
        "cutoff": signature.cutoff,
        "time_unit": signature.time_unit,
        "transform": signature.transform,
        "library_genes": signature.library_genes,
        "training_range": signature.training_range._asdict(),
        "genes": signature.genes.reset_index().to_dict("records"),
    }
    curves = signature.baseline
    baselines = {
        label: {k: np.asarray(v).tolist() for k, v in curve._asdict().items()}
        for label, curve in ({"": curves} if isinstance(curves, Baseline) else curves).items()
    }
    if isinstance(signature, BayesSignature):
        header = _HEADER | {"kind": _BAYES_KIND}
        fields |= {name: getattr(signature, name) for name in _BAYES_FIELDS}
    elif signature.clinical is None:
        header, fields["baseline"] = _HEADER, baselines[""]
    else:
        header, (coding, coef, strata) = _HEADER | {"kind": _CLINICAL_KIND}, signature.clinical
        fields |= {
            "covariates": {name: levels and list(levels) for name, levels in coding.levels.items()},
            "terms": [t._asdict() | {"coef": b} for t, b in zip(coding.terms, coef, strict=True)],
            "strata": list(strata),
            "baselines": baselines,
        }
    stored = _validated(header["kind"], fields, "The signature cannot be saved")
    text = json.dumps(header | stored.model_dump(), indent=1, allow_nan=False)
    try:
        Path(path).expanduser().write_text(text + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def read_signature(path: FilePath) -> Signature:
    """Open a file written by `Signature.save` or found in a report folder."""
    file = Path(path).expanduser()
    kind, fields = _without_header(_json(file), file.name)
    stored = _validated(kind, fields, f"{file.name} is damaged, so copy it again from its report")
    columns = (_BayesGene if isinstance(stored, _BayesVersion1) else _Gene).model_fields
    genes = pd.DataFrame([dict(gene) for gene in stored.genes], columns=list(columns))
    shared: dict[str, Any] = {name: getattr(stored, name) for name in _Score.model_fields} | {
        "genes": genes.set_index("gene").astype(float),
        "training_range": TrainingRange(**dict(stored.training_range)),
    }
    if isinstance(stored, _BayesVersion1):
        own = stored.model_dump(include=set(_BAYES_FIELDS))
        return BayesSignature(**shared, **own, baseline={})
    if isinstance(stored, _CoxVersion1):
        return Signature(**shared, baseline=_curve(stored.baseline))
    curves = {label: _curve(curve) for label, curve in stored.baselines.items()}
    baseline = curves if stored.strata else curves[""]
    return Signature(**shared, baseline=baseline, clinical=_clinical_score(stored))


def _curve(stored: _Baseline) -> Baseline:
    return Baseline(np.array(stored.times), np.array(stored.cumulative_hazard), stored.last_time)


def _clinical_score(stored: _ClinicalCoxVersion1) -> ClinicalScore:
    coding = CovariateCoding(
        tuple(Term(term.column, term.level, term.centre, term.spread) for term in stored.terms),
        {name: tuple(levels) if levels else None for name, levels in stored.covariates.items()},
    )
    return ClinicalScore(coding, np.array([term.coef for term in stored.terms]), (*stored.strata,))


def _json(file: Path) -> object:
    try:
        if file.stat().st_size > _MAX_BYTES:
            raise ValueError("too large")
        return json.loads(file.read_bytes(), object_pairs_hook=_object, parse_constant=_no_constant)
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name} is damaged or is not a signature ({error}): give the signature.json of "
            "a report."
        ) from None


def _without_header(document: object, name: str) -> tuple[str, dict[str, Any]]:
    if not isinstance(document, dict) or document.get("format") != _HEADER["format"]:
        raise InputError(f"{name} is not a netsurv signature: give the signature.json of a report.")
    version, kind = document.get("version"), document.get("kind")
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is damaged, so copy it again from its report: it has no version.")
    if version != _HEADER["version"]:
        raise InputError(f"{name} has the newer format version {version}: upgrade netsurv.")
    if not isinstance(kind, str):
        raise InputError(f"{name} is damaged, so copy it again from its report: it has no kind.")
    if kind not in _KINDS:
        raise InputError(f"{name} is of the unknown kind {examples([kind])}: upgrade netsurv.")
    return kind, {key: value for key, value in document.items() if key not in _HEADER}


def _validated(kind: object, fields: dict[str, Any], failure: str) -> _Stored:
    try:
        return _KINDS[kind].model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top level"
        cause = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{failure}: at {examples([place])}, {cause}.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats([key for key, _ in pairs])
    return dict(pairs)


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{examples(repeated)} is repeated")


def _no_constant(name: str) -> float:
    raise ValueError(f"{name} is not a number")
