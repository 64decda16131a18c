"""Group-specific relations under each kind of network, with the labels permuted."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...checks import numbers
from ...data.gene_sets import Sets
from ...data.training import gene_matrix
from ...discovery.edges import name_sorted
from ...discovery.implications import RULES
from ...discovery.networks.methods import Method, method_named
from ...errors import InputError, examples
from ...models.genet.relations import grouped
from ...resampling import (
    RandomState,
    draw_permutations,
    map_blocks,
    progress_bar,
    resolve_seed,
    single_threaded,
    whole_number,
)
from ...solvers.compiled import Array
from .annotation import Annotation
from .result import COUNTS, NetworkComparison

METHODS = ("implication", "boolean", "pearson")
MIN_PRECISIONS = (0.3, 0.5, 0.75)
MAX_PERMUTATIONS = 10_000


class _Cohort(NamedTuple):
    """`labellings` has a row of group numbers for each permutation; `everyone` sets the cuts."""

    values: Array
    labellings: Array
    everyone: Array


def compare_networks(
    expression: Any, groups: Any, gene_sets: Sets | None = None, **options: Any
) -> NetworkComparison:
    """Score each kind of network's group-specific relations against `gene_sets`.

    `groups` has a label for each sample. The p-values hold only if the genes were chosen without
    these labels. The options are those of `recurring_relations`.
    """
    return _compare({"cohort": (expression, groups)}, gene_sets, **options)


def recurring_relations(
    cohorts: Mapping[str, tuple[Any, Any]], gene_sets: Sets | None = None, **options: Any
) -> NetworkComparison:
    """The relations that are specific to the same group in every cohort, beside chance.

    `cohorts` maps names to expression and groups; only the genes that all have are used. The
    first cohort keeps its labels while the others' are permuted, so it may have chosen the genes.

    Options
    -------
    methods
        Kinds of `infer_network`, or a mapping from each to its settings.
    min_precisions
        The implication network is built once at each.
    permutations, random_state, n_jobs, progress
        As elsewhere; 1,000 permutations by default.
    """
    if not isinstance(cohorts, Mapping) or len(cohorts) < 2:
        raise InputError("Give two cohorts or more, as {name: (expression, groups)}.")
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in cohorts.values()):
        raise InputError("Each cohort must be a pair: its expression and its groups.")
    return _compare(cohorts, gene_sets, **options)


def _compare(
    given: Mapping[str, tuple[Any, Any]],
    gene_sets: Sets | None,
    *,
    methods: Sequence[str] | Mapping[str, Mapping[str, Any]] = METHODS,
    min_precisions: Sequence[float] = MIN_PRECISIONS,
    permutations: int = 1000,
    random_state: RandomState = 0,
    n_jobs: int | None = 1,
    progress: bool | None = None,
) -> NetworkComparison:
    permutations = whole_number("permutations", permutations, 1, MAX_PERMUTATIONS)
    networks = dict(_networks(methods, min_precisions))
    genes, groups, cohorts = _aligned(given, permutations, resolve_seed(random_state))
    with single_threaded(), progress_bar(len(networks) * permutations, "Networks", progress) as bar:
        searches = {name: _Search.of(method, cohorts) for name, method in networks.items()}
        # A refusal, such as too many genes for one method, comes before anything long or large.
        observed = {name: search.relations(0) for name, search in searches.items()}
        annotation = None if gene_sets is None else Annotation.of(gene_sets, genes)
        counts, listed = {}, {}
        for name, search in searches.items():
            work = partial(_null_counts, search, annotation)
            null = map_blocks(work, range(1, permutations + 1), n_jobs, False, bar)
            counts[name] = pd.DataFrame([_count(observed[name], annotation), *null], columns=COUNTS)
            group, first, second, rule = observed[name]
            rules = np.array(search.method.rules)[rule]
            listed[name] = pd.DataFrame(
                {"group": groups[group], "source": genes[first], "target": genes[second]}
            ).assign(rule=rules)
    return NetworkComparison(
        pd.concat(counts, names=["network", "permutation"]),
        pd.concat(listed, names=["network"]).reset_index("network").reset_index(drop=True),
        np.nan if annotation is None else annotation.random_share,
        tuple(map(str, given)),
    )


def _networks(methods: Any, min_precisions: Sequence[float]) -> Iterator[tuple[str, Method]]:
    if isinstance(methods, str) or not len(methods):
        raise InputError("methods must list kinds of network, as in ['implication', 'pearson'].")
    for name in methods:
        settings = dict(methods[name]) if isinstance(methods, Mapping) else {}
        if name != "implication":
            yield str(name).capitalize(), method_named(name, settings)
            continue
        for least in numbers("min_precisions", settings.get("min_precision", min_precisions), 0, 1):
            yield f"Implication {least:g}", method_named(name, settings | {"min_precision": least})


def _aligned(
    given: Mapping[str, tuple[Any, Any]], permutations: int, seed: int
) -> tuple[pd.Index, pd.Index, list[_Cohort]]:
    """The shared genes, the groups, and each cohort's arrays in their order."""
    matrices = [gene_matrix(expression) for expression, _ in given.values()]
    genes = name_sorted(reduce(pd.Index.intersection, (matrix.genes for matrix in matrices)))
    if len(genes) < 2:
        raise InputError(f"A network needs two genes that every cohort has, not {len(genes)}.")
    patients = [grouped(expression, labels, "group") for expression, labels in given.values()]
    groups = pd.Index(patients[0].labels.unique()).sort_values()
    cohorts = []
    for number, (name, matrix, part) in enumerate(zip(given, matrices, patients, strict=True)):
        if set(part.labels) != set(groups):
            raise InputError(
                f"The groups of {name!r} are {examples(part.labels.unique())}, but the first "
                f"cohort's are {examples(groups)}: label them alike."
            )
        donors = draw_permutations(part.labels.index, permutations, seed + number)
        if number == 0 and len(given) > 1:
            donors = donors[:1]
        labellings = groups.get_indexer(part.labels).astype(np.int8)[donors]
        everyone = matrix.values[:, matrix.genes.get_indexer(genes)]
        cohorts.append(_Cohort(part.expression[genes].to_numpy(), labellings, everyone))
    return genes, groups, cohorts


class _Search(NamedTuple):
    """One method in all cohorts. `fixed` has the keys of the cohort that is never permuted."""

    method: Method
    permuted: list[tuple[Array, Array, Array | None]]
    fixed: list[Array]

    @classmethod
    def of(cls, method: Method, cohorts: list[_Cohort]) -> _Search:
        search = cls(method, [], [])
        for values, labellings, everyone in cohorts:
            cuts = method.cuts(everyone) if method.cuts else None
            if len(labellings) > 1:
                search.permuted.append((values, labellings, cuts))
            else:
                search.fixed.append(_specific(method, values, labellings[0], cuts))
        return search

    def relations(self, permutation: int) -> tuple[Array, ...]:
        """Group, first gene, second gene and rule of the relations that all cohorts have."""
        found = list(self.fixed)
        for values, labellings, cuts in self.permuted:
            if all(map(len, found)):
                keys = _specific(self.method, values, labellings[permutation], cuts)
                found = [np.intersect1d(found[0], keys, assume_unique=True) if found else keys]
        values, labellings, _ = self.permuted[0]
        return np.unravel_index(found[0], _shape(values, labellings[0]))


def _shape(values: Array, labels: Array) -> tuple[int, ...]:
    return int(labels.max()) + 1, values.shape[1], values.shape[1], len(RULES)


def _specific(method: Method, values: Array, labels: Array, cuts: Array | None) -> Array:
    """`specific_relations` with one number for each, which is quick enough to permute."""
    shape = _shape(values, labels)
    keys = [
        np.ravel_multi_index(method.links(values[labels == group], cuts)[:3], shape[1:])
        for group in range(shape[0])
    ]
    group = np.repeat(np.arange(shape[0]), list(map(len, keys)))
    distinct, place, copies = np.unique(np.concatenate(keys), return_index=True, return_counts=True)
    return (group[place] * np.prod(shape[1:]) + distinct)[copies == 1]


def _count(relations: tuple[Array, ...], annotation: Annotation | None) -> tuple[int, int, int]:
    _, first, second, _ = relations
    return len(first), *(annotation.tally(first, second) if annotation else (0, 0))


def _null_counts(
    search: _Search, annotation: Annotation | None, permutations: Sequence[int]
) -> list[tuple[int, int, int]]:
    with single_threaded():
        return [_count(search.relations(number), annotation) for number in permutations]
