"""A GEO series as an expression matrix and a clinical table."""

import os
import re
from itertools import islice
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ..audit import Note
from ..formats.download import source_name
from ..formats.files import FilePath, open_stream
from .characteristics import characteristics
from .platform import NoGenes, read_platform
from .probes import collapse_probes
from .series_matrix import open_series, read_values
from .site import is_accession, platform_file, series_file

__all__ = [
    "collapse_probes",
    "files_of",
    "is_accession",
    "is_series",
    "read_characteristics",
    "read_platform",
    "read_series",
]

_HEAD_BYTES = 10_000
_SERIES_LINE = re.compile(rb"(^|[\r\n])\W*!(series|sample)_", re.IGNORECASE)


def is_series(source: object) -> bool:
    """Whether the source is a `geo:` accession, or a file that starts as a series matrix does."""
    if is_accession(source):
        return True
    if not isinstance(source, str | os.PathLike):
        return False
    file = series_file(source)
    try:
        with open_stream(file) as stream:
            head = stream.read(_HEAD_BYTES)
    except InputError:
        return False  # The reader of plain tables words these failures.
    return _SERIES_LINE.search(head.replace(b"\0", b"")) is not None


def read_series(
    source: FilePath, platform: FilePath | None = None
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """Genes x samples, the table that `read_characteristics` gives, and notes for the audit.

    An accession brings its own platform. A file keeps its probe ids unless `platform` is given.
    """
    table = None if platform is None else read_platform(platform)
    with open_series(series_file(source), source_name(source)) as series:
        clinical, notes = characteristics(series.samples, series.attributes)
        matrix = read_values(series)
    own = series.platform
    advice = f"no platform was given; set platform to {own or 'its table'} to get genes"
    if table is None and own and is_accession(source):
        try:
            table = read_platform(own)
        except NoGenes:
            advice = f"{own} names no genes; set platform to a table with ID and Gene Symbol"
    if table is None:
        notes.append(Note("Probes", f"kept under their own ids, since {advice}", len(matrix)))
        return matrix, clinical, notes
    matrix, probe_notes = collapse_probes(matrix, table, own)
    return matrix, clinical, notes + probe_notes


def read_characteristics(source: FilePath) -> pd.DataFrame:
    """Each sample's accession (`sample`), title, source name and characteristics, as text."""
    with open_series(series_file(source), source_name(source)) as series:
        return characteristics(series.samples, series.attributes)[0]


def files_of(source: FilePath, platform: FilePath | None = None) -> list[Path]:
    """The files that reading a series, or a GPL accession, uses; downloaded if need be."""
    if is_accession(source) and "GSE" not in str(source).upper():
        return [platform_file(source)]
    file = series_file(source)
    if platform is None and is_accession(source):
        with open_series(file, source_name(source)) as series:
            has_values = len(list(islice(series.rows, 2))) == 2
        platform = series.platform if has_values else None
    return [file] if platform is None else [file, platform_file(platform)]
