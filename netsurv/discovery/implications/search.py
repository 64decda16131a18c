"""The search for links at the level of arrays, for loops that call it thousands of times."""

from collections.abc import Iterable

import numpy as np
from joblib import Parallel, delayed
from scipy.special import ndtri

from ...checks import number_below
from ...errors import InputError
from ...solvers.compiled import Array
from ...solvers.implications.counts import Bits
from ...solvers.implications.rules import STEPS, Links, Thresholds, scan
from ..edges import MAX_EDGES, first_step_within, too_many_edges

MIN_PRECISION, MIN_SCOPE = 0.5, 0.05
_LARGEST_LEVEL = 0.001
_BLOCK_PAIRS = 2_000_000


def count_pairs(genes: int, sources: int) -> int:
    """The pairs that include at least one of the sources."""
    return sources * (genes - sources) + sources * (sources - 1) // 2


def thresholds(
    pairs: int,
    min_precision: float = MIN_PRECISION,
    min_scope: float = MIN_SCOPE,
    min_z: float | None = None,
    exact: bool = True,
) -> Thresholds:
    """Checked thresholds. The default z lets chance link at most one of the `pairs` on average."""
    if min_z is None:
        min_z = -float(ndtri(min(_LARGEST_LEVEL, 1 / max(pairs, 1)) / 2))
    if not isinstance(exact, bool | np.bool_):
        raise InputError(f"exact must be True or False, not {exact!r}.")
    return Thresholds(
        number_below("min_precision", min_precision, 1),
        number_below("min_scope", min_scope, 1),
        number_below("min_z", min_z, 1000),
        bool(exact),
    )


def find_links(
    bits: Bits,
    limits: Thresholds,
    is_source: Array | None = None,
    max_edges: int = MAX_EDGES,
    n_jobs: int | None = 1,
) -> Links:
    """The links among all genes, or those of the flagged sources, sorted by their positions."""
    genes = len(bits.ups)
    sources = np.ones(genes, bool) if is_source is None else is_source
    rows, size = np.flatnonzero(sources), max(1, _BLOCK_PAIRS // genes)
    tallies = np.zeros((max(1, -(-len(rows) // size)), STEPS), np.int64)

    def search(block: int) -> Links | None:
        # Past the limit, only the threshold that would fit is still sought.
        step = first_step_within(tallies.sum(axis=0), max_edges)
        if step == STEPS:
            return None
        raised = limits._replace(precision=max(limits.precision, step / STEPS))
        links = scan(bits, rows[block * size :][:size], sources, raised, tallies[block])
        return None if step else links

    if len(tallies) == 1:
        parts = [search(0)]
    else:
        parallel = Parallel(n_jobs, require="sharedmem", return_as="generator")
        parts = parallel(map(delayed(search), range(len(tallies))))
    links = _joined(filter(None, parts))
    if step := first_step_within(tallies.sum(axis=0), max_edges):
        del links  # a notebook keeps the traceback, and with it this frame
        setting = f"min_precision={step / STEPS:g}" if step < STEPS else None
        raise too_many_edges(tallies.sum(axis=0), max_edges, setting)
    if len(rows) < genes:
        order = np.argsort(links.first * np.int64(genes) + links.second)
        for column in links:
            column[:] = column[order]
    return links


def _joined(parts: Iterable[Links]) -> Links:
    """Buffers grow as the parts arrive, so that no link is held twice."""
    buffers = [bytearray() for _ in Links._fields]
    for part in parts:
        for buffer, column in zip(buffers, part, strict=True):
            buffer.extend(column.data)
    return Links(*(np.frombuffer(b, column.dtype) for b, column in zip(buffers, part, strict=True)))
