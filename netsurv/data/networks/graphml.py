"""GraphML as networkx, igraph, Cytoscape and yEd write it, read as a stream of untrusted XML.

networkx's reader holds the whole tree, which takes several times the time and memory.
"""

from itertools import islice
from pathlib import Path
from xml.parsers import expat

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...errors import InputError, examples
from ..formats.files import open_lines
from ..formats.headings import compact
from .edges import Edges, weight_heading

# Cytoscape and igraph number their nodes, and keep the gene in an attribute.
_NAME_ATTRIBUTES = ["displayname", "name", "sharedname", "symbol", "genesymbol", "label"]
_MAX_DEPTH = 100


class _Graph:
    """Handles the parser's events, keeping only names and weights."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.nodes: dict[str, dict[str, str]] = {}
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.weights: list[str | None] = []
        self.weight_name = ""
        self._weight_keys: set[str] = set()
        self._default_weight: str | None = None
        self._keys: dict[str, str] = {}
        self._open: list[tuple[str, dict[str, str]]] = []
        self._text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if (not self._open and tag != "graphml") or len(self._open) > _MAX_DEPTH:
            raise InputError(f"{self.source} is not GraphML: export the network as GraphML or SIF.")
        if tag == "hyperedge":
            raise InputError(f"{self.source} has hyperedges: write them as pairs of genes.")
        self._open.append((tag, attributes))
        self._text.clear()
        if tag == "key":
            self._declare(attributes)
        elif tag == "node":
            self.nodes.setdefault(attributes.get("id", ""), {})
        elif tag == "edge":
            self.sources.append(attributes.get("source", ""))
            self.targets.append(attributes.get("target", ""))
            self.weights.append(self._default_weight)

    def text(self, text: str) -> None:
        self._text.append(text)

    def end(self, _tag: str) -> None:
        tag, attributes = self._open.pop()
        if tag == "NodeLabel":  # yEd's, inside a node's data
            self._label("label")
        if tag not in ("data", "default"):
            return
        (parent, owner), key = self._open[-1], attributes.get("key", "")
        if parent == "key" and owner.get("id") in self._weight_keys:
            self._default_weight = "".join(self._text)
        elif parent == "edge" and key in self._weight_keys:
            self.weights[-1] = "".join(self._text)
        elif parent == "node":
            self._label(compact(self._keys.get(key, key)))

    def refuse_entity(self, *_: object) -> None:
        raise InputError(f"{self.source} declares XML entities: remove its DOCTYPE.")

    def _declare(self, attributes: dict[str, str]) -> None:
        key = attributes.get("id", "")
        name = self._keys[key] = attributes.get("attr.name", key)
        if attributes.get("for", "all") not in ("edge", "all"):
            return
        if weight_heading([self.weight_name, name]) == 1:
            self.weight_name, self._weight_keys, self._default_weight = name, set(), None
        if name == self.weight_name:  # networkx declares one key for each type of number
            self._weight_keys.add(key)

    def _label(self, attribute: str) -> None:
        nodes = [found for tag, found in self._open if tag == "node"]
        if nodes and attribute in _NAME_ATTRIBUTES and (text := "".join(self._text).strip()):
            self.nodes[nodes[-1].get("id", "")].setdefault(attribute, text)


def read_graphml(path: Path, edges: Edges) -> None:
    graph = _parse(path)
    attribute = next((a for a in _NAME_ATTRIBUTES if _names_nodes(graph, a)), None)
    names = {node: found.get(attribute or "", node) for node, found in graph.nodes.items()}
    if unknown := {*graph.sources, *graph.targets} - names.keys():
        raise InputError(
            f"{path.name} has edges to {examples(sorted(unknown))}, which are not among its "
            "nodes: export the network again."
        )
    edges.note(f"genes from the nodes' {attribute or 'id'}")
    edges.positions(names.values())
    first, second = (
        edges.positions(names[node] for node in ends) for ends in (graph.sources, graph.targets)
    )
    edges.add(first, second, _weights(graph, edges))


def _parse(path: Path) -> _Graph:
    # Expat fetches nothing unless it is given a handler for external entities.
    graph, parser = _Graph(path.name), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = graph.start, graph.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = graph.text, graph.refuse_entity
    try:
        with open_lines(path) as lines:
            while text := "".join(islice(lines, 10_000)):
                parser.Parse(text)
        parser.Parse("", True)
    except expat.ExpatError as error:
        raise InputError(f"{path.name} is not valid XML ({error}): export it again.") from None
    return graph


def _names_nodes(graph: _Graph, attribute: str) -> bool:
    """Whether the attribute tells most nodes apart, unlike a label that only groups them."""
    distinct = {found[attribute] for found in graph.nodes.values() if attribute in found}
    return 2 * len(distinct) > len(graph.nodes)


def _weights(graph: _Graph, edges: Edges) -> NDArray[np.float64]:
    if all(weight is None for weight in graph.weights):
        edges.note("every weight is 1")
        return np.ones(len(graph.weights))
    weights = pd.to_numeric(pd.Series(graph.weights), errors="coerce").to_numpy(float)
    if len(wrong := np.flatnonzero(~np.isfinite(weights))):
        pairs = (f"{graph.sources[i]} - {graph.targets[i]}" for i in wrong)
        raise InputError(
            f"{graph.source} has no number as {examples([graph.weight_name])} of the edges "
            f"{examples(pairs)}: give every edge one, or remove that attribute."
        )
    edges.note(f"weights from {examples([graph.weight_name])}")
    return weights / edges.string_scale(compact(graph.weight_name) == "combinedscore", weights)
