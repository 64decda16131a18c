"""The significance level, and a test's answer in plain words."""

from collections.abc import Iterable

LEVEL = 0.05


def is_significant(statistic: float, p_value: float) -> bool:
    return statistic > 0 and p_value <= LEVEL


def can_reach_level(draws: int) -> bool:
    return 1 / (draws + 1) <= LEVEL


def in_words(names: Iterable[str]) -> str:
    """As in 'age, stage and grade'."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def permutation_verdict(
    statistic: float, p_value: float, permutations: int, empty: bool, outcome: str
) -> str:
    if empty:
        return "Nothing was found: no gene was selected in any fold, so no patient is high risk."
    if refusal := too_few_permutations(permutations):
        return refusal
    evidence = f"p = {format_p(p_value)} from {permutations:,} permutations"
    if is_significant(statistic, p_value):
        return f"Gene expression predicts {outcome} in this cohort ({evidence})."
    return f"There is no clear evidence that gene expression predicts {outcome} here ({evidence})."


def too_few_permutations(permutations: int) -> str:
    """Why there can be no verdict, or nothing if there can."""
    if not can_reach_level(permutations):
        return f"No verdict: {permutations} permutations are too few to reach p = {LEVEL}."
    return ""


def format_p(p_value: float) -> str:
    """Two significant digits, or more where two would hide which side of the level it is on."""
    return f"{p_value:.2g}" if abs(p_value - LEVEL) > 0.001 else f"{p_value:.3g}"
