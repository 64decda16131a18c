"""The 2 x 2 tables of pairs of binary genes, over the samples in which both are known."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import int64
from numba.extending import intrinsic

from ..compiled import Array, inner, kernel

_intrinsic: Callable[[Any], Any] = intrinsic


class Bits(NamedTuple):
    """Words x genes, with 64 samples in a word, so that neighbouring genes are counted together."""

    up: Array
    known: Array
    ups: Array  # by gene
    samples: int
    complete: bool


def pack(up: Array, known: Array) -> Bits:
    """From two boolean arrays of samples x genes."""
    up = up & known
    return Bits(
        _words(up), _words(known), up.sum(axis=0, dtype=np.int64), len(up), bool(known.all())
    )


def _words(flags: Array) -> Array:
    padded = np.zeros((flags.shape[1], -(-len(flags) // 64) * 64), bool)
    padded[:, : len(flags)] = flags.T
    return np.ascontiguousarray(np.packbits(padded, axis=1).view(np.uint64).T)


def gene_means(values: Array) -> Array:
    """Of each column's known values; 0 if it has none."""
    known = ~np.isnan(values)
    return np.asarray(values.sum(axis=0, where=known) / np.maximum(known.sum(axis=0), 1))


def discretise(values: Array, cuts: Array | None = None) -> Bits:
    """Samples x genes: up from the gene's cut, by default its mean. NaN is unknown."""
    cuts = gene_means(values) if cuts is None else cuts
    # A value that equals the mean is up however the sum was rounded.
    rounding = 1e-13 * np.fmax.reduce(np.abs(values), axis=0)
    return pack(values >= cuts - rounding, ~np.isnan(values))


@_intrinsic
def _population(_: Any, word: Any) -> Any:
    return int64(word), lambda context, builder, signature, words: builder.ctpop(words[0])


@inner
def _count_shared(mine: Array, theirs: Array, gene: int, start: int, counts: Array) -> None:
    counts[:] = 0
    for word in range(len(mine)):
        own, others = mine[word, gene], theirs[word, start:]
        for other in range(len(counts)):
            counts[other] += _population(own & others[other])


@inner
def count_partners(bits: Bits, gene: int, start: int, stop: int, counts: Array) -> None:
    """Count `gene` against genes `start` to `stop`, into the first columns of int64 `counts`.

    Its four rows are the samples with both up, `gene` up, the partner up, and both known.
    """
    size = stop - start
    _count_shared(bits.up, bits.up, gene, start, counts[0, :size])
    if bits.complete:
        own, theirs, total, ups = counts[1], counts[2], counts[3], bits.ups[start:]
        own_ups = bits.ups[gene]
        for other in range(size):
            own[other], theirs[other], total[other] = own_ups, ups[other], bits.samples
    else:
        _count_shared(bits.up, bits.known, gene, start, counts[1, :size])
        _count_shared(bits.known, bits.up, gene, start, counts[2, :size])
        _count_shared(bits.known, bits.known, gene, start, counts[3, :size])


@inner
def cells(counts: Array, column: int) -> tuple[int, int, int, int]:
    """One partner's table: both up, only the gene, only the partner, neither."""
    both, own, theirs = counts[0, column], counts[1, column], counts[2, column]
    return both, own - both, theirs - both, counts[3, column] - own - theirs + both


@kernel
def pair_tables(bits: Bits, first: Array, second: Array) -> Array:
    """A row for each pair of positions: both up, only the first, only the second, neither."""
    tables = np.empty((len(first), 4), np.int32)
    counts = np.empty((4, 1), np.int64)
    for pair in range(len(first)):
        partner = int(second[pair])
        count_partners(bits, int(first[pair]), partner, partner + 1, counts)
        tables[pair, 0], tables[pair, 1], tables[pair, 2], tables[pair, 3] = cells(counts, 0)
    return tables
