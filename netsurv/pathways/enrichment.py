"""Whether a gene list holds more of a pathway than a random list would."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from ..data.gene_sets import GeneSets, Sets, gene_list
from ..errors import InputError, examples

MIN_TESTABLE = 2


def over_representation(
    genes: Iterable[str], gene_sets: Sets, background: Iterable[str]
) -> pd.DataFrame:
    """One-sided hypergeometric tests, by pathway, smallest p-value first.

    `background` is the genes that could have been selected. Every set with at least two of them
    is tested, whether or not it holds a selected gene, and `fdr` is Benjamini and Hochberg's over
    all those tests. `size` counts a set's background genes, `overlap` the selected ones among
    them, and `genes` names those. The test takes genes as independent draws, so co-expression
    makes its p-values too small.
    """
    selected, selectable = frozenset(gene_list(genes)), gene_list(background)
    if strangers := sorted(selected.difference(selectable)):
        raise InputError(
            f"Some selected genes are not in the background: {examples(strangers)}. "
            "The background is every gene that could have been selected."
        )
    measured = GeneSets.of(gene_sets).within(selectable)
    sets = {name: members for name, members in measured.items() if len(members) >= MIN_TESTABLE}
    hits = [sorted(members & selected) for members in sets.values()]
    size, overlap = (np.fromiter(map(len, lists), int) for lists in (sets.values(), hits))
    p_values = hypergeom.sf(overlap - 1, len(selectable), size, len(selected))
    table = pd.DataFrame(
        {
            "size": size,
            "overlap": overlap,
            "expected": size * len(selected) / len(selectable),
            "p_value": p_values,
            "fdr": false_discovery_control(p_values),
            "genes": [", ".join(names) for names in hits],
        },
        pd.Index(sets, name="pathway"),
    )
    return table.sort_values(["p_value", "pathway"])


def expected_linked(n_selected: int, gene_sets: Sets, background: Iterable[str]) -> float:
    """The mean number of not-isolated genes among `n_selected` drawn at random."""
    if n_selected < 2:
        return 0.0
    bit = {gene: 1 << position for position, gene in enumerate(gene_list(background))}
    # Integers as bit sets: unions of Python sets are too slow for thousands of large pathways.
    companions = dict.fromkeys(bit, 0)
    for members in GeneSets.of(gene_sets).within(bit).values():
        together = sum(bit[gene] for gene in members)
        for gene in members:
            companions[gene] |= together ^ bit[gene]
    counts, genes = np.unique(
        [mask.bit_count() for mask in companions.values()], return_counts=True
    )
    linked = hypergeom.sf(0, len(bit) - 1, counts, n_selected - 1)
    return float(n_selected * np.average(linked, weights=genes))
