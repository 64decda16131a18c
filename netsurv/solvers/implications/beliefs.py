"""Dempster-Shafer updating over implication rules.

A literal is a gene in a state: `2 * gene` for up and `2 * gene + 1` for down. Masses are arrays
of genes x (up, down, unknown).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..compiled import Array, kernel
from .counts import Bits, pair_tables
from .rules import ERROR_CELLS

_BLOCK_EDGES = 250_000
_FORBIDS = np.array([[cell in cells for cells in ERROR_CELLS] for cell in range(4)])


class LiteralGraph(NamedTuple):
    """From literal to literal, the smoothed chance that the second holds when the first does.

    The arcs of a literal run from its `start` to the next one's.
    """

    start: Array
    head: Array
    weight: Array


def literal_graph(bits: Bits, first: Array, second: Array, rule: Array) -> LiteralGraph:
    """Arcs are counted and then placed, so that building takes little more than the result."""
    size = 2 * len(bits.ups)
    start = np.zeros(size + 1, np.int64)
    for tail, _, _ in _arcs(bits, first, second, rule):
        start[1:] += np.bincount(tail, minlength=size)
    start = start.cumsum()
    graph = LiteralGraph(start, np.empty(start[-1], np.int32), np.empty(start[-1]))
    free = start.copy()
    for arcs in _arcs(bits, first, second, rule):
        _place(graph, free, *arcs)
    return graph


def _arcs(
    bits: Bits, first: Array, second: Array, rule: Array
) -> Iterator[tuple[Array, Array, Array]]:
    """Tails, heads and weights, a block at a time."""
    for begin in range(0, len(rule), _BLOCK_EDGES):
        block = slice(begin, begin + _BLOCK_EDGES)
        tables = pair_tables(bits, first[block], second[block])
        for cell, forbids in enumerate(_FORBIDS):
            chosen = np.flatnonzero(forbids[rule[block]])
            # Two literals that exclude each other: each implies the other's opposite.
            one, other = 2 * first[block][chosen] + cell // 2, 2 * second[block][chosen] + cell % 2
            for tail, head, held in ((one, other ^ 1, cell ^ 1), (other, one ^ 1, cell ^ 2)):
                right, wrong = tables[chosen, held], tables[chosen, cell]
                yield tail, head, (right + 1) / (right + wrong + 2)


@kernel
def _place(graph: LiteralGraph, free: Array, tail: Array, head: Array, weight: Array) -> None:
    for arc in range(len(tail)):
        slot = free[tail[arc]]
        graph.head[slot], graph.weight[slot] = head[arc], weight[arc]
        free[tail[arc]] += 1


@kernel
def _send(graph: LiteralGraph, front: Array, belief: Array, sent: Array) -> None:
    """Give each literal the strongest message from those of the `front`."""
    for i in range(len(front)):
        for arc in range(graph.start[front[i]], graph.start[front[i] + 1]):
            sent[graph.head[arc]] = max(sent[graph.head[arc]], graph.weight[arc] * belief[i])


def propagate(graph: LiteralGraph, observed: Array, tolerance: float) -> Array:
    """The masses of every gene, given the `observed` literals."""
    # Dempster's rule multiplies commonalities: up + unknown, down + unknown, and unknown.
    logs = np.zeros((len(graph.start) // 2, 3))
    for literal in np.sort(observed):
        logs += _log_commonalities(_spread(graph, literal, observed // 2, tolerance))
    masses = _masses(logs)
    masses[observed // 2] = np.eye(3)[observed % 2]
    return masses


def _spread(graph: LiteralGraph, literal: int, clamped: Array, tolerance: float) -> Array:
    """Genes x (up, down): the support that one observation gives, breadth first.

    All paths carry the same evidence, so a gene keeps only the strongest of its shortest ones.
    """
    support = np.zeros((len(graph.start) // 2, 2))
    closed = np.zeros(len(support), bool)
    closed[clamped] = True
    front, belief = np.array([literal]), np.ones(1)
    while len(front):
        sent = np.zeros(support.shape)
        _send(graph, front, belief, sent.ravel())
        reached = np.flatnonzero(~closed & sent.any(axis=1))
        support[reached], closed[reached] = sent[reached], True
        beliefs = _masses(_log_commonalities(sent[reached]))[:, :2]
        gene, state = np.nonzero(beliefs > tolerance)
        front, belief = 2 * reached[gene] + state, beliefs[gene, state]
    return support


def _log_commonalities(support: Array) -> Array:
    doubt = np.log1p(-support)
    return np.column_stack([doubt[:, 1], doubt[:, 0], doubt.sum(axis=1)])


def _masses(log_commonalities: Array) -> Array:
    masses: Array = np.exp(log_commonalities - log_commonalities.max(axis=1, keepdims=True))
    masses[:, :2] -= masses[:, 2:]
    masses /= masses.sum(axis=1, keepdims=True)
    return masses
