"""Telling clinical data from genes in a table that holds both."""

import re
from collections.abc import Set
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError
from .cells import is_missing
from .headings import compact, heads_names, is_clinical, is_outcome
from .sheets import cell_text

_SHORT_RUN = 10
_GENES_PER_SHORT_RUN = 5
_SAMPLED_GENES = 200
_ALSO_GENES = ("efs", "ttr")  # event-free survival, time to recurrence
_UNDETECTED = re.compile(r"<.*|n\.?d\.?|undet.*|not detected", re.IGNORECASE)


class Field(NamedTuple):
    """A row or column that is not expression, with the number of numeric ones before it."""

    heading: str
    cells: list[str]
    place: int


def count_outcomes(fields: list[Field], asked: Set[str]) -> int:
    return sum(is_outcome(field.heading) or compact(field.heading) in asked for field in fields)


def split_clinical(matrix: pd.DataFrame, fields: list[Field]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes of a samples x columns matrix; and its other columns, with `fields`, as text."""
    headings, values = list(matrix.columns), matrix.to_numpy()
    clinical = np.array([is_clinical(heading) for heading in headings])
    for stem in _ALSO_GENES:
        if any(compact(field.heading).startswith(stem) for field in fields):
            clinical |= np.array([heading.casefold() == stem for heading in headings])
    edges = {field.place for field in fields if _marks_edge(field)}
    edges |= {int(i + side) for i in np.flatnonzero(clinical) for side in (0, 1)}
    clinical |= _enclosed(edges, len(headings))
    _add_neighbours(clinical, edges, values, _wordy(headings))
    if clinical.all():
        raise InputError("The table has clinical data but no genes: name an expression matrix.")

    moved = [
        Field(headings[i], list(map(cell_text, values[:, i])), int(i))
        for i in np.flatnonzero(clinical)
    ]
    kept = [field for field in sorted(fields + moved, key=lambda f: f.place) if field.heading]
    title = "" if any(field.heading == "sample" for field in kept) else "sample"
    cells = [list(matrix.index), *(field.cells for field in kept)]
    table = pd.DataFrame(cells, [title, *(field.heading for field in kept)], dtype=object).T
    return matrix.loc[:, ~clinical] if moved else matrix, table


def _marks_edge(field: Field) -> bool:
    """Whether it is surely clinical, unlike a gene that is ND in every sample."""
    if not field.heading or heads_names(field.heading):
        return False
    told = {cell for cell in field.cells if not (is_missing(cell) or _UNDETECTED.fullmatch(cell))}
    return is_clinical(field.heading) or len(told) > 1


def _wordy(headings: list[str]) -> NDArray[np.bool_]:
    """The few headings written as words (albumin, Serum LDH) among many that are not."""
    has_lower = np.array([heading != heading.upper() for heading in headings])
    plain = np.array([not re.search(r"\d|_at$|///", heading) for heading in headings])
    spaced = np.array([bool(re.search("[ _]", heading)) for heading in headings])
    wordy = plain & (spaced | (has_lower & (has_lower.mean() < 0.5)))
    return wordy & (wordy.mean() < 0.5)


def _enclosed(edges: set[int], width: int) -> NDArray[np.bool_]:
    """Short runs of columns between two clinical ones, where the genes form a far longer run."""
    longest = max(end - start for start, end in pairwise([0, *sorted(edges), width]))
    enclosed = np.zeros(width, bool)
    for start, end in pairwise(sorted(edges | {0})):
        if end - start <= min(_SHORT_RUN, longest / _GENES_PER_SHORT_RUN):
            enclosed[start:end] = True
    return enclosed


def _add_neighbours(
    clinical: NDArray[np.bool_],
    edges: set[int],
    values: NDArray[np.float64],
    wordy: NDArray[np.bool_],
) -> None:
    """Mark what adjoins clinical columns and is wordy, or whole where genes have fractions."""

    def is_whole(column: int) -> bool:
        known = values[np.isfinite(values[:, column]), column]
        return len(set(known)) > 1 and bool((known % 1 == 0).all())

    genes = np.flatnonzero(~clinical)
    sampled = genes[:: 1 + len(genes) // _SAMPLED_GENES]
    varied = [column for column in sampled if len(set(values[:, column])) > 1]
    has_fractions = 2 * sum(map(is_whole, varied)) < len(varied)
    for edge in edges:
        for run in (range(edge, len(clinical)), range(edge - 1, -1, -1)):
            for column in run:
                # What lies beyond a clinical column is reached from that column's own edge.
                if clinical[column] or not (wordy[column] or (has_fractions and is_whole(column))):
                    break
                clinical[column] = True
