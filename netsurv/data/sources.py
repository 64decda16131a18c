"""Expression and clinical tables, from whatever holds them."""

from collections.abc import Sequence
from itertools import pairwise
from os import PathLike
from os.path import isdir
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from . import affymetrix, geo
from .audit import Note
from .formats.cells import is_number
from .formats.delimited import MAX_TABLE_BYTES, FilePath, frame_table, open_table
from .formats.download import local_file
from .formats.grid import check_values
from .formats.headings import is_outcome
from .formats.matrix import MAX_MATRIX_BYTES, load_matrix
from .formats.matrix import Loaded as Loaded
from .formats.tables import text_frame
from .patients.samples import as_names


def source_name(source: Any) -> str:
    """What to call a source in messages."""
    if isinstance(source, str | PathLike):
        return Path(source).name
    return "the CEL files" if isinstance(source, list | tuple) else f"the {type(source).__name__}"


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
    is_path = isinstance(source, str | PathLike)
    if cdf is not None:
        matrix = affymetrix.read_cel(source, cdf)
        note = Note("Source", "CEL file(s), summarised by RMA", matrix.shape[1])
        matrix, notes = (matrix, []) if platform is None else geo.collapse_probes(matrix, platform)
        return Loaded(matrix, None, [note, *notes], genes_in_rows=True)
    if isinstance(source, list | tuple) or (is_path and _holds_cel_files(Path(source))):
        raise InputError("Expression comes as one table, or as CEL files with cdf naming a CDF.")
    if is_path and geo.is_series(source):
        return Loaded(*geo.read_series(source, platform), genes_in_rows=True)
    if platform is not None:
        raise InputError("platform is for GEO series and CEL files: otherwise use gene_map.")
    if _is_anndata(source):
        return _from_anndata(source)
    if not isinstance(source, pd.DataFrame):
        source = _file(source, "expression", MAX_MATRIX_BYTES)
    return load_matrix(source, sheet, combined, clinical_columns, _sample_names(clinical))


def read_clinical(source: Any, sheet: str | None = None) -> tuple[pd.DataFrame, str]:
    """A file, GEO series or DataFrame as text, with names in a column; and its delimiter.

    The table's `attrs["notes"]`, if there, says which of a workbook's sheets was read.
    """
    if isinstance(source, pd.DataFrame):
        return text_frame(frame_table("The clinical table", source)), "\t"
    if isinstance(source, str | PathLike) and geo.is_series(source):
        return geo.read_characteristics(source), "\t"
    path = _file(source, "clinical", MAX_TABLE_BYTES)
    with open_table(path, sheet=sheet, score=_names_an_outcome) as table:
        frame = text_frame(table)
    if table.notes:
        frame.attrs["notes"] = list(table.notes)
    return frame, table.delimiter


def _file(source: Any, role: str, max_bytes: int) -> Path:
    if not isinstance(source, str | PathLike):
        raise InputError(f"{role} is a {type(source).__name__}: give a path or a DataFrame.")
    return local_file(source, max_bytes=max_bytes)


def _sample_names(clinical: pd.DataFrame | None) -> set[str]:
    """The cells of the columns that tell most rows apart."""
    if clinical is None:
        return set()
    columns = map(set, clinical.to_numpy().T)
    return {cell for cells in columns if 2 * len(cells) > len(clinical) for cell in cells if cell}


def _holds_cel_files(path: Path) -> bool:
    patterns = ("*.[cC][eE][lL]", "*.[cC][eE][lL].gz")
    return any(path.match(p) or (isdir(path) and any(path.glob(p))) for p in patterns)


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
        clinical, _ = read_clinical(data.obs.set_axis(samples.rename(title)))
    return loaded._replace(clinical=clinical, genes_in_rows=False)
