"""Each kind of network as a function of arrays, for loops that call it thousands of times."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ...checks import number_below
from ...errors import InputError
from ...solvers.compiled import Array
from ...solvers.implications.counts import discretise, gene_means
from ..implications import RULES
from ..implications.search import count_pairs, find_links, thresholds
from .bayesian import bayesian_links
from .boolean import boolean_links, step_thresholds
from .links import Links
from .pearson import SIGNS, pearson_links


class Method(NamedTuple):
    """`cuts(values)` gives the thresholds, if any, that `links(values, cuts)` takes."""

    links: Callable[..., Links]
    cuts: Callable[[Array], Array] | None
    rules: tuple[str, ...]
    ceilings: Mapping[str, float]  # by setting


def _implication_links(values: Array, cuts: Array, **settings: Any) -> Links:
    size = values.shape[1]
    found = find_links(discretise(values, cuts), thresholds(count_pairs(size, size), **settings))
    return Links(found.first, found.second, found.rule, found.precision)


_METHODS = {
    "implication": Method(
        _implication_links, gene_means, RULES, {"min_precision": 1, "min_scope": 1, "min_z": 1000}
    ),
    "boolean": Method(
        boolean_links,
        step_thresholds,
        RULES,
        {"margin": 100, "min_statistic": 100, "max_error": 1},
    ),
    "pearson": Method(pearson_links, None, SIGNS, {"min_correlation": 1, "level": 1}),
    "bayesian": Method(bayesian_links, gene_means, SIGNS, {}),
}


def method_named(name: str, settings: Mapping[str, Any]) -> Method:
    """The method with its settings checked and filled in."""
    if not isinstance(name, str) or name not in _METHODS:
        raise InputError(f"A network's method is one of {', '.join(_METHODS)}, not {name!r}.")
    method = _METHODS[name]
    if unknown := [key for key in settings if key not in method.ceilings]:
        known = ", ".join(method.ceilings) or "none"
        raise InputError(f"The {name} network has no setting {unknown[0]!r}; it takes {known}.")
    checked = {key: number_below(key, v, method.ceilings[key]) for key, v in settings.items()}
    return method._replace(links=partial(method.links, **checked))
