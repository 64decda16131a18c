"""Seeds, folds, parallel work, checkpoints and progress for every resampling loop."""

from .draws import (
    RandomState,
    Stream,
    draw_folds,
    draw_permutations,
    generator,
    name_order,
    permutation_p_value,
    resolve_seed,
    whole_number,
)
from .loops import map_blocks, map_folds, progress_bar, single_threaded

__all__ = [
    "RandomState",
    "Stream",
    "draw_folds",
    "draw_permutations",
    "generator",
    "map_blocks",
    "map_folds",
    "name_order",
    "permutation_p_value",
    "progress_bar",
    "resolve_seed",
    "single_threaded",
    "whole_number",
]
