"""What each method finds, by position, and the search over all pairs that two of them share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ...solvers.compiled import Array
from ...solvers.implications.rules import STEPS
from ..edges import MAX_EDGES, first_step_within, too_many_edges

NO_RULE = -1
MAX_GENES = 70_000  # the work grows with genes squared
_BLOCK_PAIRS = 500_000


class Links(NamedTuple):
    """Pairs with `first < second`, each with the number of its rule and its strength."""

    first: Array
    second: Array
    rule: Array
    strength: Array


class Judged(NamedTuple):
    """By pair. `firmness` is the highest threshold of strength at which it keeps some rule."""

    rule: Array
    strength: Array
    firmness: Array


def search_pairs(
    size: int, judge: Callable[[slice, slice, float], Judged], setting: Callable[[float], str]
) -> Links:
    """The pairs to which `judge(rows, columns, floor)` gives a rule, a block of rows at a time.

    It may pass over pairs less firm than `floor`. `setting` words such a floor for the user.
    """
    if size > MAX_GENES:
        raise InputError(
            f"This network is limited to {MAX_GENES:,} genes, not {size:,}: "
            "keep the most variable ones."
        )
    height = max(1, _BLOCK_PAIRS // max(size, 1))
    blocks, tally, step = [], np.zeros(STEPS, np.int64), 0
    for start in range(0, max(size, 1), height):
        judged = judge(slice(start, start + height), slice(start, size), step / STEPS)
        linked = np.flatnonzero(np.triu(judged.rule != NO_RULE, 1))
        cells = np.unravel_index(linked, judged.rule.shape)
        steps = np.minimum(judged.firmness[cells] * STEPS, STEPS - 1).astype(int)
        tally += np.bincount(steps, minlength=STEPS)
        first, second = ((end + start).astype(np.int32) for end in cells)
        blocks.append((first, second, judged.rule[cells], judged.strength[cells]))
        if step := first_step_within(tally, MAX_EDGES):
            blocks.clear()  # only the threshold that would fit is still sought
        if step == STEPS:
            raise too_many_edges(tally, MAX_EDGES, None)
    if step:
        raise too_many_edges(tally, MAX_EDGES, setting(step / STEPS))
    return Links(*map(np.concatenate, zip(*blocks, strict=True)))
