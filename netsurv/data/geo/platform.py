"""GEO platform tables, which name each probe's gene."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..formats.cells import is_missing
from ..formats.download import source_name
from ..formats.files import FilePath, open_lines
from ..formats.headings import compact
from .site import MAX_GEO_BYTES, platform_file

SEVERAL = "///"
_ASSIGNMENT = "geneassignment"
# Headings without case or punctuation, best first.
_SYMBOLS = ["genesymbol", "genesymbols", "symbol", "hgncsymbol", _ASSIGNMENT, "ilmngene", "mirnaid"]
_IDENTIFIERS = ["entrezgeneid", "entrezid", "entrezgene", "geneid", "locuslinkid", "ensemblid"]
_HEADINGS = [*_SYMBOLS, *_IDENTIFIERS, "gene", "orf"]
_PROBE_HEADINGS = ["id", "idref", "probeid", "probesetid", "probe"]
_ACCESSION = re.compile(r"(?:\^platform|!annotation_platform)\s*=\s*(GPL\d+)", re.IGNORECASE)
_BETWEEN_GENES = re.compile(r"//+|[;,|]")


class NoGenes(InputError):
    """A platform table is whole, but names no genes."""


def read_platform(platform: FilePath) -> pd.Series:
    """Each probe's gene, from a SOFT or `.annot` table at a path, an address or a GPL accession.

    A probe with no gene has NaN, and one with several has them joined by `///`. The series is
    named after the column used: symbols if the table has them, and otherwise gene ids.
    """
    name = source_name(platform)
    with open_lines(platform_file(platform), MAX_GEO_BYTES) as lines:
        header, accession, has_markers = _header(name, lines)
        headings = [compact(cell) for cell in header]
        candidates = [headings.index(heading) for heading in _HEADINGS if heading in headings]
        probes = next((headings.index(h) for h in _PROBE_HEADINGS if h in headings), 0)
        found: dict[int, dict[str, tuple[str, ...]]] = {column: {} for column in candidates}
        for cells in _rows(name, lines, len(header), has_markers):
            probe = cells[probes].strip(' "')
            for column, genes in found.items():
                listed = _genes(cells[column], headings[column] == _ASSIGNMENT)
                genes[probe] = tuple(dict.fromkeys([*genes.get(probe, ()), *listed]))
    for column, genes in found.items():
        if any(genes.values()):
            joined = {probe: SEVERAL.join(listed) or np.nan for probe, listed in genes.items()}
            table = pd.Series(joined, name=header[column], dtype=object).rename_axis("probe")
            table.attrs = {"source": name, "accession": accession}
            return table
    raise NoGenes(
        f"{name} has no gene symbols or ids among its columns ({examples(header, 6)}): give as "
        "platform a tab-separated table with the columns ID and Gene Symbol."
    )


def _header(name: str, lines: Iterator[str]) -> tuple[list[str], str | None, bool]:
    """The headings, the platform's accession, and whether a marker must close the table."""
    accession, has_markers, is_soft = None, False, False
    for line in lines:
        text = line.strip().lstrip('"')
        if stated := _ACCESSION.match(text):
            accession = stated[1].upper()
        has_markers |= text.lower().startswith("!platform_table_begin")
        # A family file may have a table about the series before that of the platform.
        is_soft |= text.startswith("^")
        if "\t" in text and not text.startswith(("^", "!", "#")) and (has_markers or not is_soft):
            return [cell.strip().strip('"') for cell in line.split("\t")], accession, has_markers
    raise InputError(
        f"{name} holds no platform table: give GEO's SOFT or .annot file, an accession such as "
        "GPL96, or a tab-separated table with the columns ID and Gene Symbol."
    )


def _rows(name: str, lines: Iterator[str], width: int, has_markers: bool) -> Iterator[list[str]]:
    for line in lines:
        if "!platform_table_end" in line[:40].lower():
            return
        cells = line.rstrip().split("\t")
        if len(cells) > width:
            raise InputError(
                f"{name} has {len(cells)} cells in the row of {cells[0][:60]!r} under {width} "
                "headings: name every column."
            )
        if any(cells):
            yield cells + [""] * (width - len(cells))
    if has_markers:
        raise InputError(f"{name} is cut short, before !platform_table_end: download it again.")


def _genes(cell: str, is_assignment: bool) -> list[str]:
    if is_assignment:  # transcript // symbol // title // band // Entrez id /// transcript // ...
        names = [name for entry in cell.split("///") for name in entry.split("//")[1:2]]
    else:
        names = _BETWEEN_GENES.split(cell)
    stripped = (name.strip(' "') for name in names)
    return [name for name in stripped if name.strip("-") and not is_missing(name)]
