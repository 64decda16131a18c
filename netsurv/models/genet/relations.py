"""Genet's first three steps: group networks, their specific relations, and candidate genes."""

import warnings
from collections.abc import Hashable, Mapping
from typing import Any, Literal, NamedTuple, get_args

import pandas as pd

from ...checks import one_of
from ...data.labels import labelled_samples
from ...data.training import gene_matrix
from ...discovery.implications import ImplicationNetwork, implication_network
from ...errors import InputError, TooFewInClassError, examples
from ...resampling import whole_number
from ..hybrid.classes import MIN_CLASS
from ..hybrid.scores import Genes, measured

Means = Literal["cohort", "group"]
MAX_GROUPS = 10
RELATION = ["source", "target", "rule"]


class Grouped(NamedTuple):
    """The patients of the usable groups in the order of their names, and where genes are cut."""

    expression: pd.DataFrame
    labels: pd.Series
    cuts: pd.Series | None

    def networks(
        self, hallmarks: list[Any] | None, settings: dict[str, Any]
    ) -> dict[Hashable, ImplicationNetwork]:
        if hallmarks is not None:  # few pairs, and often inside a loop that is parallel already
            settings = {"n_jobs": 1} | settings
        return {
            group: implication_network(patients, sources=hallmarks, cuts=self.cuts, **settings)
            for group, patients in self.expression.groupby(self.labels.to_numpy())
        }


def group_networks(
    expression: Any, groups: Any, hallmarks: Genes = None, means: Means = "cohort", **settings: Any
) -> dict[Hashable, ImplicationNetwork]:
    """Step 1: an `implication_network`, with these `settings`, for each group of patients.

    `groups` has a label for each sample, such as `risk_classes` or a clinical column. Patients
    without one, and groups of fewer than 5, are left out. With `hallmarks`, only the pairs that
    include one are examined. A gene is up from its mean in the whole cohort, or with
    `means="group"` from its mean in each group, which ignores a shift between the groups.
    """
    patients = grouped(expression, groups, means)
    if hallmarks is not None:
        hallmarks = measured_hallmarks(hallmarks, patients.expression.columns)[0]
    return patients.networks(hallmarks, settings)


def specific_relations(networks: Mapping[Hashable, ImplicationNetwork]) -> pd.DataFrame:
    """Step 2: the edges whose pair and rule are in one group's network only, with their `group`.

    Most are threshold noise, and group sizes bias their counts: see `specificity_control`.
    """
    if not isinstance(networks, Mapping) or len(networks) < 2:
        raise InputError("Give the networks of two groups or more, as group_networks returns them.")
    edges = pd.concat([network.edges for network in networks.values()], ignore_index=True)
    sizes = [len(network.edges) for network in networks.values()]
    edges.insert(0, "group", pd.CategoricalIndex(list(networks), list(networks)).repeat(sizes))
    return edges[~edges.duplicated(RELATION, keep=False)].reset_index(drop=True)


def hallmark_candidates(
    specific: pd.DataFrame, hallmarks: Genes, min_hallmarks: int | None = None
) -> pd.DataFrame:
    """Step 3: genes that one group's specific relations link to all, or enough, of `hallmarks`.

    A row for each `gene` and `group`, with the number of its `links`, most first. A hallmark is
    no candidate, and one that was not measured does not count.
    """
    if not isinstance(specific, pd.DataFrame) or not {"group", *RELATION} <= set(specific):
        raise InputError("specific must be the table that specific_relations returns.")
    known = _listed(hallmarks)
    # Only the categories tell a hallmark without a relation from one that was not measured.
    if isinstance(specific["source"].dtype, pd.CategoricalDtype):
        known = measured_hallmarks(known, specific["source"].cat.categories)[0]
    needed = links_needed(min_hallmarks, len(known))
    from_hallmark, to_hallmark = specific["source"].isin(known), specific["target"].isin(known)
    other = (
        specific["target"].astype(object).where(from_hallmark, specific["source"].astype(object))
    )
    links = specific.assign(gene=other)[from_hallmark != to_hallmark]
    counts = links.groupby(["gene", "group"], observed=True).size()
    table = counts[counts >= needed].reset_index(name="links")
    return table.sort_values("links", ascending=False, kind="stable", ignore_index=True)


def links_needed(min_hallmarks: int | None, available: int) -> int:
    if min_hallmarks is None:
        return available
    if (needed := whole_number("min_hallmarks", min_hallmarks, 1)) > available:
        raise InputError(
            f"min_hallmarks is {needed}, but only {available} of the hallmarks are measured: "
            "lower it."
        )
    return needed


def measured_hallmarks(hallmarks: Genes, genes: pd.Index) -> tuple[list[Any], list[str]]:
    """The hallmarks in the table's spelling, and those that it lacks, which a warning names."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        present, absent = measured(_listed(hallmarks), genes)
    if absent:
        warnings.warn(
            f"Hallmarks that are not measured are left out: {examples(absent, 30)}.", stacklevel=3
        )
    return present.genes, absent


def _listed(hallmarks: Any) -> list[Any]:
    if not pd.api.types.is_list_like(hallmarks) or not len(hallmarks):
        raise InputError("hallmarks must list one gene or more, as in ['EGFR', 'KRAS'].")
    return list(dict.fromkeys(hallmarks))


def grouped(expression: Any, groups: Any, means: Means) -> Grouped:
    one_of("means", means, get_args(Means))
    matrix, codes, classes = labelled_samples(expression, groups)
    labels = pd.Series(classes.to_numpy()[codes], matrix.samples)
    # As objects, because pandas' `isin` misses intervals with a negative whole bound.
    kept = labels.astype(object).isin(usable_groups(labels).astype(object)).to_numpy()
    frame = pd.DataFrame(matrix.values[kept], matrix.samples[kept], matrix.genes)
    cuts = None
    if means == "cohort":  # of which patients without a group are part too
        cuts = pd.DataFrame(gene_matrix(expression).values, columns=matrix.genes).mean()
    return Grouped(frame, labels[kept], cuts)


def usable_groups(labels: pd.Series) -> pd.Index:
    sizes = labels.value_counts()
    if len(sizes) > MAX_GROUPS:
        raise InputError(
            f"There are {len(sizes):,} groups ({examples(sizes.index)}), and the limit is "
            f"{MAX_GROUPS}: merge them, or cut a measurement into classes."
        )
    if (sizes >= MIN_CLASS).sum() < 2:
        found = ", ".join(f"{name!r} has {size:,}" for name, size in sizes.items()) or "none has"
        raise TooFewInClassError(
            f"Two groups need {MIN_CLASS} patients each, but {found}: group by something else."
        )
    return sizes.index[sizes >= MIN_CLASS]
