"""The paper's graph of not-isolated genes: those that share a pathway with another."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import networkx as nx
import pandas as pd

from ..data.formats.files import FilePath
from ..data.gene_scores import GeneScores
from ..data.gene_sets import GeneSets, Sets, gene_list


def pathway_graph(
    genes: Iterable[str], gene_sets: Sets, scores: GeneScores | pd.Series | None = None
) -> nx.Graph:
    """Join every two of `genes` that share a pathway, and leave out the isolated ones.

    Nodes keep the order of `genes`, which should be strongest first. Nodes and edges list their
    shared `pathways`, and a gene that `scores` knows has a `score`; in a plain Series, higher is
    stronger. `graph.graph` holds `pathways` (name to genes), `isolated`, and with scores their
    `score_kind` and `score_range`.
    """
    ranked = gene_list(genes)
    pathways = shared_pathways(ranked, gene_sets)
    of_gene, of_pair = defaultdict(list), defaultdict(list)
    for name, members_chosen in pathways.items():
        for gene in members_chosen:
            of_gene[gene].append(name)
        for pair in combinations(members_chosen, 2):
            of_pair[pair].append(name)
    graph = nx.Graph(pathways=pathways, isolated=tuple(g for g in ranked if g not in of_gene))
    graph.add_nodes_from((g, {"pathways": tuple(of_gene[g])}) for g in ranked if g in of_gene)
    graph.add_edges_from((*pair, {"pathways": tuple(names)}) for pair, names in of_pair.items())
    if scores is not None:
        _add_scores(graph, scores)
    return graph


def shared_pathways(genes: Iterable[str], gene_sets: Sets) -> dict[str, tuple[str, ...]]:
    """The pathways that hold two or more of `genes`, each with those genes in their order."""
    rank = {gene: position for position, gene in enumerate(gene_list(genes))}
    chosen = frozenset(rank)
    return {
        name: tuple(sorted(shared, key=rank.__getitem__))
        for name, members in sorted(GeneSets.of(gene_sets).items())
        if len(shared := members & chosen) > 1
    }


def not_isolated(genes: Iterable[str], gene_sets: Sets) -> list[str]:
    """The nodes of `pathway_graph`, without the cost of its edges."""
    ranked = gene_list(genes)
    linked = set().union(*shared_pathways(ranked, gene_sets).values())
    return [gene for gene in ranked if gene in linked]


def write_graphml(graph: nx.Graph, path: FilePath) -> None:
    """Save a `pathway_graph` or a `hallmark_graph` for Cytoscape.

    GraphML has no lists, so the names of pathways are joined by `|`.
    """
    flat = graph.copy()
    flat.graph.clear()
    for *_, attributes in (*flat.nodes(data=True), *flat.edges(data=True)):
        if (names := attributes.get("pathways")) is not None:
            attributes.update(pathways="|".join(names), n_pathways=len(names))
    nx.set_node_attributes(flat, {gene: gene for gene in flat}, "name")
    nx.write_graphml(flat, path)


def _add_scores(graph: nx.Graph, scores: GeneScores | pd.Series) -> None:
    values, kind = (
        (scores, "score") if isinstance(scores, pd.Series) else (scores.values, scores.kind)
    )
    known = values[values.index.isin(list(graph))].dropna()
    nx.set_node_attributes(graph, {gene: float(value) for gene, value in known.items()}, "score")
    graph.graph.update(score_kind=kind, score_range=(float(values.min()), float(values.max())))
