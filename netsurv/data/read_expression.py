"""An expression matrix on its own, without outcomes."""

from typing import Any

import pandas as pd

from ..checks import one_of
from .audit import Audit
from .formats.files import FilePath
from .sources import load_expression


def read_expression(
    source: Any,
    *,
    genes_in: str | None = None,
    sheet: str | None = None,
    platform: FilePath | None = None,
    cdf: FilePath | None = None,
) -> pd.DataFrame:
    """Samples x genes where the source or `genes_in` says which is which, else as in the file.

    The axes are named "sample" and "gene" only in the first case. Values are not transformed and
    repeated genes not merged; `attrs["notes"]` lists what was left out.

    Parameters
    ----------
    source, platform, cdf
        As for `read_cohort`.
    genes_in
        "rows" or "columns" of the source.
    sheet
        A workbook's sheet; by default, the one with the most numbers.
    """
    if genes_in is not None:
        one_of("genes_in", genes_in, ("rows", "columns"))
    loaded = load_expression(source, platform=platform, cdf=cdf, sheet=sheet)
    in_rows = loaded.genes_in_rows if genes_in is None else genes_in == "rows"
    matrix = loaded.matrix.T if in_rows else loaded.matrix
    if in_rows is not None:
        matrix = matrix.rename_axis(index="sample", columns="gene", copy=False)
    matrix.attrs["notes"] = repr(Audit(tuple(loaded.notes)))
    return matrix
