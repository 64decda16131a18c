"""`netsurv predict`: from a signature file and an expression file to a table of patients."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal
from warnings import warn

import pandas as pd

from ..data.expression import checked_expression
from ..data.formats.cells import are_measurements
from ..data.gene_map import GeneMap, read_gene_map
from ..data.patients.clinical import read_clinical_tables, typed
from ..data.patients.layout import by_sample
from ..data.patients.samples import match_names
from ..data.sources import load_expression
from ..errors import InputError, examples
from ..models.signature_file import read_signature
from ..models.transfer import MIN_PATIENTS
from .spreadsheet import without_formulas


def predictions_csv(
    signature_file: Path,
    expression: Path,
    scaling: Literal["training", "cohort"] | None,
    reference: Path | None,
    horizons: Sequence[float],
    max_missing: float,
    transform: str,
    gene_map: str | None,
    platform: str | None,
    cdf: str | None,
    clinical: Path | None,
) -> str:
    signature = read_signature(signature_file)
    genes = signature.genes.index
    if genes.empty:
        effect = (
            "its score is clinical alone" if signature.clinical else "it tells no patients apart"
        )
        warn(f"The signature has no genes, so {effect}.", stacklevel=1)
    if clinical and not signature.clinical:
        raise InputError("The signature has no covariates or strata: leave --clinical out.")
    aliases = read_gene_map(gene_map) if gene_map else None

    def read(path: Path) -> pd.DataFrame:
        matrix = load_expression(path, platform=platform, cdf=cdf).matrix
        return _patients(_genes_in_columns(matrix, genes, aliases, path.name), genes, path.name)

    basis = read(reference) if reference else None
    patients = read(expression)
    details = _clinical_rows(clinical, patients) if clinical else None
    table = signature.predict(patients, scaling, basis, horizons, max_missing, transform, details)
    return without_formulas(table).to_csv(float_format="%.6g", lineterminator="\n")


def _clinical_rows(path: Path, patients: pd.DataFrame) -> pd.DataFrame:
    """The clinical file, indexed by the column that names the patients."""
    cells, source, delimiter, _ = read_clinical_tables(path, None)
    _, position, _ = by_sample(patients.iloc[:, :0], cells, source, None)
    return typed(cells.set_axis(pd.Index(cells.iloc[:, position])), delimiter)[0]


def _patients(matrix: pd.DataFrame, genes: pd.Index, name: str) -> pd.DataFrame:
    """The samples x genes matrix, cleaned as a training cohort's is."""
    samples = matrix.index
    if are_measurements(list(samples)):
        raise InputError(f"{name} has numbers where sample names belong: add a header.")
    if len(unclear := samples[samples.duplicated() | (samples == "")]):
        raise InputError(
            f"{name} has repeated or empty sample names ({examples(unclear.unique())}): "
            "give each sample its own."
        )
    used = matrix.columns[matrix.columns.isin(match_names(genes, matrix.columns).values())]
    # Of a repeated gene, training kept the highest mean; a few patients cannot say which that is.
    if not used.is_unique and len(samples) < MIN_PATIENTS:
        raise InputError(
            f"In {name}, gene names are repeated: {examples(used[used.duplicated()])}. Keep the "
            "entry that training used."
        )
    return checked_expression(matrix.to_numpy(), samples, matrix.columns, "none")[0]


def _genes_in_columns(
    matrix: pd.DataFrame, genes: pd.Index, aliases: GeneMap | None, name: str
) -> pd.DataFrame:
    if genes.empty:  # With no names to go by, genes are taken to outnumber patients.
        return matrix.T if len(matrix) > matrix.shape[1] else matrix
    rows, columns = (aliases.rename(names)[0] if aliases else names for names in matrix.axes)
    down, across = (len(match_names(genes, names)) for names in (rows, columns))
    if not down and not across:
        raise InputError(
            f"None of the signature's genes ({examples(genes)}) is in the header "
            f"({examples(matrix.columns)}) or first column ({examples(matrix.index)}) of {name}: "
            "use the same kind of gene names, or --gene-map."
        )
    if 2 * min(down, across) > max(down, across):
        raise InputError(
            f"Both the header and the first column of {name} hold the signature's genes: rename "
            "the samples so that they differ from the genes."
        )
    return matrix.T.set_axis(rows, axis=1) if down > across else matrix.set_axis(columns, axis=1)
