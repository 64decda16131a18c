"""The opening of the report on pairs. Its verdict rests only on tests that allow for the search."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..data.cohort import Cohort
from ..solvers.pairs.fit import FITTED, STATUSES
from ..validation.result import CrossValidatedKM
from ..verdict import LEVEL, format_p, is_significant, too_few_permutations
from .report import Report
from .wording import cautions_of, first_names


@dataclass(frozen=True)
class PairStudy:
    """The scans, and the cross-validation of `BestPair`."""

    cohort: Cohort
    singles: pd.DataFrame
    pairs: pd.DataFrame
    validated: CrossValidatedKM
    outcome: str = "survival"

    @cached_property
    def best_pair(self) -> pd.DataFrame:
        """The row of the strongest pair, kept or not; no row if none could be fitted."""
        return fitted(self.pairs).nlargest(1, "score")

    @cached_property
    def best_single(self) -> pd.DataFrame:
        return fitted(self.singles).nlargest(1, "score")

    @property
    def fold_pairs(self) -> list[str]:
        return [set_name(sorted(model.genes_)) or "none" for model in self.validated.models]


def fitted(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["status"] == STATUSES[FITTED]]


def both_matter(pairs: pd.DataFrame) -> pd.Series:
    """Which pairs stand out from the search, and not as one strong feature with a lucky partner."""
    return (pairs["p_adjusted"] <= LEVEL) & (pairs["p_partner"] <= LEVEL)


def terms(row: pd.Series) -> pd.Series:
    """The coefficients by gene, from a row of any scan."""
    if "genes" in row:
        return pd.Series(row["coef"], list(row["genes"]))
    return pd.Series(row.filter(like="coef").to_numpy(float), row.filter(like="gene").to_numpy())


def set_name(genes: Iterable[object]) -> str:
    return " + ".join(map(str, genes))


def show_pair_answer(report: Report, study: PairStudy) -> None:
    best, validated = study.best_pair, study.validated
    paragraphs = ["Nothing was found: no pair of features could be fitted."]
    if len(best):
        paragraphs = [f"{_stands_out(study)} {_predicts(study)}", _searched(study), _folds(study)]
    paragraphs += cautions_of(study.cohort)
    report.verdict(*paragraphs)
    report.record(
        "pairs",
        {
            "verdict": paragraphs[0],
            "best_pair": best.iloc[0] if len(best) else None,
            "kept_pairs": study.pairs["kept"].sum(),
            "kept_singles": study.singles["kept"].sum(),
            "significant_pairs": both_matter(study.pairs).sum(),
            "significant_singles": _significant(study.singles),
            "cross_validated": validated.summary(),
            "fold_pairs": study.fold_pairs,
        },
    )


def _significant(table: pd.DataFrame) -> int:
    return int((table["p_adjusted"] <= LEVEL).sum())


def _stands_out(study: PairStudy) -> str:
    best = study.best_pair.iloc[0]
    name, evidence = set_name(terms(best).index), f"adjusted p = {format_p(best['p_adjusted'])}"
    if best["p_adjusted"] <= LEVEL:
        tied = f"The pair {name} is tied to {study.outcome} beyond chance ({evidence})"
        if both_matter(study.best_pair).all():
            return f"{tied}."
        return f"{tied}, but it may be one prognostic feature with a lucky partner."
    return f"No pair stands out from chance: the best is {name} ({evidence})."


def _predicts(study: PairStudy) -> str:
    result = study.validated
    if refusal := too_few_permutations(len(result.null_statistics)):
        return f"Prediction was not tested. {refusal}"
    evidence = f"cross-validated p = {format_p(result.p_value)}"
    claim = f"the best pair of a search predicts {study.outcome} in patients that it has not seen"
    if is_significant(result.statistic, result.p_value):
        if both_matter(study.best_pair).all():
            return f"Moreover, {claim} ({evidence})."
        return f"Even so, {claim} ({evidence}), which one member alone may explain."
    return f"There is no clear evidence that {claim} ({evidence})."


def _searched(study: PairStudy) -> str:
    pairs, singles = study.pairs, study.singles
    alone = singles[singles["p_adjusted"] <= LEVEL].sort_values("score", ascending=False)
    names = f": {first_names(list(alone['gene']), 5)}" if len(alone) else ""
    return (
        f"The search covered {len(pairs):,} pairs, from {pairs.attrs['screen']}. The paper's rule, "
        f"on raw p-values, keeps {pairs['kept'].sum():,} of the pairs and "
        f"{singles['kept'].sum():,} of the single features. An adjusted p of {LEVEL} is reached by "
        f"{_significant(pairs):,} of the pairs and {len(alone):,} of the singles{names}."
    )


def _folds(study: PairStudy) -> str:
    best, chosen = set_name(sorted(terms(study.best_pair.iloc[0]).index)), study.fold_pairs
    count = chosen.count(best)
    doubt = "" if count == len(chosen) else ", so the choice depends on the patients"
    return f"The same pair was best in {count} of the {len(chosen)} training sets{doubt}."
