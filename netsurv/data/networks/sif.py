"""Cytoscape's simple interaction format: a gene, a kind of interaction, and its targets."""

from itertools import batched
from pathlib import Path

import numpy as np

from ...errors import InputError, examples
from ..formats.cells import is_number
from ..formats.files import open_lines
from .edge_columns import head_genes
from .edges import Edges

_BATCH_LINES = 100_000


def read_sif(path: Path, edges: Edges) -> None:
    with open_lines(path) as lines:
        # The format's rule: one tab anywhere, and spaces belong to names.
        separator = "\t" if any("\t" in line.strip() for line in lines) else None
    kinds: dict[str, None] = {}
    with open_lines(path) as lines:
        for batch in batched(enumerate(lines, 1), _BATCH_LINES, strict=False):
            sources: list[str] = []
            targets: list[str] = []
            for number, line in batch:
                cells = _cells(line, separator, f"{path.name}, line {number},")
                if len(cells) == 1:
                    edges.positions(cells)
                elif cells and (kinds or not head_genes([cells[0], cells[2]])):
                    kinds[cells[1]] = None
                    sources += cells[:1] * len(cells[2:])
                    targets += cells[2:]
            edges.add(edges.positions(sources), edges.positions(targets), np.ones(len(sources)))
    edges.note("kinds of interaction, all given weight 1", kinds)


def _cells(line: str, separator: str | None, place: str) -> list[str]:
    cells = [text for cell in line.split(separator) if (text := cell.strip().strip('"'))]
    if not cells or cells[0].startswith("#"):
        return []
    is_unsplit = len(cells) == 1 and len(cells[0].split()) > 2
    ends_in_weight = len(cells) > 2 and "." in cells[-1] and is_number(cells[-1])
    if len(cells) == 2 or is_unsplit or ends_in_weight:
        raise InputError(
            f"{place} has {examples(cells, 4)}: a SIF line holds a gene, an interaction and its "
            "targets, all separated by tabs or all by spaces. Name an edge list .tsv or .csv."
        )
    return cells
