"""A signature's genes in a table of new patients: their scale, and what is missing."""

from typing import NamedTuple

import pandas as pd

from ..checks import number_below
from ..data.patients.samples import as_names, match_names
from ..errors import InputError, examples
from .raw_values import foreign_transform, training_transform, transformed
from .transfer import gene_values, standardise


class Measured(NamedTuple):
    """Samples x the signature's genes; NaN where one is missing."""

    standard: pd.DataFrame  # as z-scores
    values: pd.DataFrame  # on the training scale


def measure(
    genes: pd.DataFrame,
    trained_on: tuple[str, int],
    expression: object,
    scaling: object,
    reference: object,
    transform: str,
) -> Measured:
    """`genes` has each `centre` and `spread`; `trained_on` is the transform and its gene count."""
    if scaling not in (None, "training", "cohort"):
        raise InputError(f"scaling is {scaling!r}: use 'training' or 'cohort'.")
    if scaling == "training" and reference is not None:
        raise InputError("Scaling 'training' uses no reference: leave one of the two out.")
    patients = _as_table(expression, "expression")
    basis = None if reference is None else _as_table(reference, "reference")
    foreign = basis is not None or scaling == "cohort"
    if transform == "auto" and foreign:
        transform = foreign_transform(patients, basis)
    elif transform == "auto":
        transform = training_transform(patients, *trained_on)
    values = _own_genes(genes.index, transformed(patients, transform), "expression")
    if genes.empty:
        return Measured(values, values)
    if not foreign:
        return Measured((values - genes["centre"]) / genes["spread"], values)
    if basis is not None:
        basis = _own_genes(genes.index, transformed(basis, transform), "reference")
    standard = standardise(values, genes.index, basis)
    return Measured(standard, standard * genes["spread"] + genes["centre"])


def _own_genes(genes: pd.Index, table: pd.DataFrame, role: str) -> pd.DataFrame:
    names = as_names(table.columns)
    ours = {theirs: gene for gene, theirs in match_names(genes, names).items()}
    if len(genes) and not ours:
        raise InputError(
            f"The {role} has none of the signature's genes ({examples(genes)}) in "
            f"its columns ({examples(names)}): use the same kind of gene names."
        )
    return gene_values(table.set_axis(names.map(ours.get), axis=1), genes)


def _as_table(table: object, role: str) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        table = table.to_frame().T
    if not isinstance(table, pd.DataFrame) or not len(table):
        raise InputError(f"The {role} must be a DataFrame of one or more samples by genes.")
    return table


def missing_weight(standard: pd.DataFrame, weights: pd.Series, limit: float) -> pd.Series:
    limit = number_below("The missing weight allowed, a share,", limit, 1)
    gaps = standard.isna()
    missing = (gaps * weights).sum(axis=1).astype(float)
    if (over := missing > limit).any():
        raise InputError(
            f"Up to {missing.max():.1%} of the signature's weight is missing for "
            f"{examples(missing.index[over])}, above the limit of {limit:.0%}: supply "
            f"{examples(weights.index[gaps[over].any()])} (absent, empty, or constant where "
            "standardised), leave those samples out, or allow more missing weight."
        )
    return missing
