"""Checks of a single setting: a number within bounds, or one of a few words."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError


def numbers(name: str, value: Any, lowest: float, highest: float = np.inf) -> NDArray[Any]:
    """A number or a sequence of them, within bounds, as an array."""
    try:
        array = np.array(value, float, ndmin=1)
    except TypeError, ValueError:
        array = np.empty(0)
    inside = np.isfinite(array) & (array >= lowest) & (array <= highest)
    if array.ndim != 1 or not array.size or not inside.all():
        bounds = f"from {lowest:g} to {highest:g}" if highest < np.inf else f"at least {lowest:g}"
        shown = array[~inside][0] if not inside.all() else repr(value)[:60]
        raise InputError(f"{name} must be {bounds}, not {shown}.")
    return array


def number(name: str, value: Any, lowest: float, highest: float = np.inf) -> float:
    if np.ndim(value):
        raise InputError(f"{name} must be a single number.")
    return float(numbers(name, value, lowest, highest)[0])


def number_below(name: str, value: Any, limit: float, positive: bool = False) -> float:
    """A number from 0, or above 0 if `positive`, that stays short of `limit`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not 0 <= value < limit or (positive and not value):
        upper = f" and below {limit:,}" if limit < np.inf else ""
        lower = "above 0" if positive else "at least 0"
        raise InputError(f"{name} must be a number {lower}{upper}, not {value!r}.")
    return float(value)


def one_of(name: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        *others, last = map(repr, choices)
        raise InputError(f"{name} must be {', '.join(others)} or {last}, not {value!r}.")
