"""Expression and clinical tables, from whatever holds them."""

from collections.abc import Sequence
from itertools import pairwise
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import affymetrix, geo
from .audit import Note
from .formats.cells import is_number
from .formats.delimited import frame_table
from .formats.download import local_file, source_name
from .formats.files import FilePath
from .formats.grid import check_values
from .formats.headings import is_outcome
from .formats.matrix import MAX_MATRIX_BYTES, Loaded, load_matrix
from .formats.tables import TextTable, read_text_table, text_frame
from .patients.samples import as_names


def load_expression(
    source: Any,
    *,
    platform: FilePath | None = None,
    cdf: FilePath | None = None,
    sheet: str | None = None,
    combined: bool = False,
    clinical_columns: Sequence[str] = (),
    clinical: pd.DataFrame | None = None,
) -> Loaded:
    """A matrix laid out as in its source: a path, geo:, CEL files, a DataFrame or an AnnData.

    Pass `combined=True` when there is no clinical file, with `clinical_columns` = every column
    that the user named (time, event, start, end, where). The result's `clinical` is then a text
    table with sample names in its first column, and `delimiter` is for its numbers. GEO series and
    AnnData fill it always. `sheet` is the matrix's own sheet. Given the `clinical` file's cells,
    its samples are kept even if they are named like headings (OS, ID).
    """
    if cdf is not None:
        genes = None if platform is None else geo.read_platform(platform)
        matrix = affymetrix.read_cel(source, cdf)
        note = Note("Source", "CEL file(s), summarised by RMA", matrix.shape[1])
        matrix, notes = (matrix, []) if genes is None else geo.collapse_probes(matrix, genes)
        return Loaded(matrix, None, [note, *notes], genes_in_rows=True)
    if isinstance(source, list | tuple) or affymetrix.holds_cel_files(source):
        raise InputError("Expression comes as one table, or as CEL files with cdf naming a CDF.")
    if geo.is_series(source):
        return Loaded(*geo.read_series(source, platform), genes_in_rows=True)
    if platform is not None:
        raise InputError("platform is for GEO series and CEL files: otherwise use gene_map.")
    if _is_anndata(source):
        return _from_anndata(source)
    if not isinstance(source, pd.DataFrame):
        source = local_file(_path(source, "expression"), max_bytes=MAX_MATRIX_BYTES)
    return load_matrix(source, sheet, combined, clinical_columns, _sample_names(clinical))


def read_clinical(source: Any, sheet: str | None = None) -> TextTable:
    """A file, GEO series or DataFrame as text, with names in a column."""
    if isinstance(source, pd.DataFrame):
        return TextTable(text_frame(frame_table("The clinical table", source)), source_name(source))
    if geo.is_series(source):
        return TextTable(geo.read_characteristics(source), source_name(source))
    return read_text_table(_path(source, "clinical"), sheet, _names_an_outcome)


def _path(source: Any, role: str) -> FilePath:
    if not isinstance(source, str | PathLike):
        raise InputError(f"{role} is a {type(source).__name__}: give a path or a DataFrame.")
    return source


def _sample_names(clinical: pd.DataFrame | None) -> set[str]:
    """The cells of the columns that tell most rows apart."""
    if clinical is None:
        return set()
    columns = map(set, clinical.to_numpy().T)
    return {cell for cells in columns if 2 * len(cells) > len(clinical) for cell in cells if cell}


def _names_an_outcome(head: list[list[str]], _height: int) -> float:
    """Whether a row could be a header with a time and an event, above a row with a number."""
    return any(
        sum(map(is_outcome, row)) > 1 and any(map(is_number, below))
        for row, below in pairwise(head)
    )


def _is_anndata(source: Any) -> bool:
    return all(hasattr(type(source), part) for part in ("X", "obs", "var_names"))


def _from_anndata(data: Any) -> Loaded:
    check_values("The AnnData", len(data.obs) * len(data.var_names))
    if data.X is None:
        raise InputError("The AnnData has no X: set it to the layer that holds the expression.")
    values = data.X[:]  # Reads a matrix that is backed by a file.
    values = values.toarray() if hasattr(values, "toarray") else values
    samples = as_names(data.obs.index).rename("sample")
    loaded = load_matrix(
        pd.DataFrame(np.asarray(values), samples, data.var_names), samples=set(samples)
    )
    clinical = None
    if len(data.obs.columns):
        title = "" if "sample" in data.obs.columns else "sample"
        clinical = read_clinical(data.obs.set_axis(samples.rename(title))).cells
    return loaded._replace(clinical=clinical, genes_in_rows=False)
