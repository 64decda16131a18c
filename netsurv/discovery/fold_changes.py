"""Fold changes between two classes, with their t-tests."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..data.labels import two_classes
from ..errors import InputError
from .filters import t_table

_LARGEST_LOG2 = 100


def fold_changes(
    log2_expression: Any, labels: Any, up: Hashable = None, pooled: bool = False
) -> pd.DataFrame:
    """By gene: `fold_change`, `log2_fold_change`, `t`, `p`, and the values used in each class.

    The fold change is class `up` over the other, a ratio of geometric means. `up`, `pooled` and
    the table's `attrs` are as in `t_test`.
    """
    data = two_classes(log2_expression, labels, up)
    if (np.abs(data.matrix.values) > _LARGEST_LOG2).any():
        raise InputError(
            f"Fold changes need log2 values, but some exceed {_LARGEST_LOG2}: take log2 first."
        )
    tests = t_table(data, pooled)
    known = ~np.isnan(data.matrix.values)
    table = tests.rename(columns={"difference": "log2_fold_change"})
    table.insert(0, "fold_change", np.exp2(tests["difference"]))
    return table.assign(n_up=known[data.is_up].sum(axis=0), n_down=known[~data.is_up].sum(axis=0))
