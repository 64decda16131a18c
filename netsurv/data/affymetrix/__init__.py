"""Raw Affymetrix arrays, from CEL files and a CDF to log2 expression."""

import re
from collections.abc import Iterable
from os import PathLike
from os.path import isdir
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..formats.files import FilePath
from .average import rma
from .cdf import Layout, read_cdf
from .cel import read_chip, read_intensities

MAX_INTENSITIES = 500_000_000
_EXTENSIONS = re.compile(r"\.cel(\.gz)?$", re.IGNORECASE)
_GEO_SAMPLE = re.compile(r"GSM\d+(?![a-z\d])", re.IGNORECASE)


def read_cel(files_or_folder: FilePath | Iterable[FilePath], cdf: FilePath) -> pd.DataFrame:
    """Log2 expression by RMA, as probe sets x arrays. The arrays are normalised together.

    Parameters
    ----------
    files_or_folder
        CEL files (version 3, version 4 or Calvin; gzipped or not), or the folder that holds them.
        An array takes its file's name without the extensions, or the GEO accession that starts
        it: GSM123_tumour.CEL.gz is GSM123.
    cdf
        The chip's definition file, text or binary.
    """
    files = cel_files(files_or_folder)
    names = _array_names(files)
    if not isinstance(cdf, str | PathLike):
        raise InputError("CEL files need the chip's definition: give cdf= the path of its CDF.")
    cdf = Path(cdf).expanduser()
    layout = read_cdf(cdf)
    if len(files) * len(layout.cells) > MAX_INTENSITIES:
        raise InputError(
            f"{len(files):,} arrays of {len(layout.cells):,} probes exceed the limit of "
            f"{MAX_INTENSITIES:,} intensities: read {MAX_INTENSITIES // len(layout.cells):,} "
            "arrays or fewer."
        )
    for file in files:
        _refuse_other_chip(file, cdf, layout)
    intensities = np.empty((len(files), len(layout.cells)))
    for array, file in zip(intensities, files, strict=True):
        array[:] = read_intensities(file, layout.shape)[layout.cells]
    expression = rma(intensities, layout.set_sizes, [file.name for file in files])
    return pd.DataFrame(expression, layout.probe_sets, names, copy=False)


def cel_files(source: FilePath | Iterable[FilePath]) -> list[Path]:
    """The given files, with each folder replaced by the CEL files in it."""
    entries = source if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    files = []
    for entry in entries:
        if not isinstance(entry, str | PathLike):
            raise InputError(f"Expected CEL files or their folder, not a {type(entry).__name__}.")
        path = Path(entry).expanduser()
        files += _in_folder(path) if path.is_dir() else [path]
    if not files:
        raise InputError("The list of CEL files is empty: give their paths or their folder.")
    return files


def holds_cel_files(source: object) -> bool:
    """Whether it is named as a CEL file, or is a folder with some."""
    if not isinstance(source, str | PathLike):
        return False
    path = Path(source).expanduser()
    return bool(_EXTENSIONS.search(path.name) or (isdir(path) and _listed(path)))


def _listed(folder: Path) -> list[Path]:
    # macOS leaves a hidden ._name.CEL beside each file that it copies.
    return sorted(file for file in folder.glob("[!.]*") if _EXTENSIONS.search(file.name))


def _in_folder(folder: Path) -> list[Path]:
    files = _listed(folder)
    if not files:
        raise InputError(
            f"{folder} has no .CEL or .CEL.gz files: unpack any archive, and name the folder "
            "that holds the files themselves."
        )
    return files


def _array_names(files: list[Path]) -> pd.Index:
    def name(file: Path) -> str:
        accession = _GEO_SAMPLE.match(file.name)
        return accession[0].upper() if accession else _EXTENSIONS.sub("", file.name)

    names = pd.Index([name(file) for file in files], name="sample")
    if not names.is_unique:
        repeated = names[names.duplicated()][0]
        twins = examples(file.name for file in files if name(file) == repeated)
        raise InputError(f"Several files ({twins}) are the array {repeated!r}: keep one of them.")
    return names


def _refuse_other_chip(file: Path, cdf: Path, layout: Layout) -> None:
    chip = read_chip(file)
    if chip.shape != layout.shape:
        raise InputError(
            f"{file.name} is a scan of {chip.name or 'a chip'!r} with {chip.shape[0]} x "
            f"{chip.shape[1]} cells, but {cdf.name} has {layout.shape[0]} x {layout.shape[1]}: "
            "read each type of chip apart, with its own CDF."
        )
    # Size is not enough: HG-U133A and HG-U133B share theirs.
    if chip.name and not _mentions(f"{layout.name} / {cdf.name}", chip.name):
        raise InputError(
            f"{file.name} is a scan of {chip.name!r}, but the CDF is named "
            f"{layout.name or cdf.name!r}: read each type of chip apart, with its own CDF. If "
            "this is the right CDF, put the chip's name in its file name."
        )


def _mentions(text: str, chip: str) -> bool:
    """Whether the chip is named in whole words, punctuation apart: HGU133A_Hs names HG-U133A."""
    letters = "[-_. ]?".join(re.findall(r"[a-z\d]", chip[:100].lower()))
    return bool(re.search(rf"(?<![a-z\d]){letters}(?![a-z\d])", text.lower()))
