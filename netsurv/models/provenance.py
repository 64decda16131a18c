"""Where a signature came from, without patients' names or the paths of a machine."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from ..data.cohort import Cohort
from ..environment import versions
from .fitted import final_estimator, fitted_attribute

_PACKAGES = ("netsurv", "numba", "numpy", "pandas", "scikit-learn")


def provenance(model: Any, cohort: Cohort, inputs: Mapping[str, str]) -> dict[str, Any]:
    cox = final_estimator(model)
    return {
        "model": type(cox).__name__,
        "settings": _described(getattr(model, "best_estimator_", model)),
        "alpha": fitted_attribute(cox, "alpha_"),  # None for an average over penalties
        "lam": fitted_attribute(cox, "lam_"),
        "patients": len(cohort.survival),
        "events": int(cohort.survival["event"].sum()),
        "candidate_genes": cohort.expression.shape[1],
        "versions": versions(_PACKAGES),
        "inputs": [{"file": _file_name(path), "sha256": digest} for path, digest in inputs.items()],
    }


def _described(setting: object) -> object:
    """A setting as JSON. Tables, networks and other objects leave only the name of their type."""
    match setting:
        case np.generic() | np.ndarray(ndim=1):
            return _described(setting.tolist())
        case str():
            return _file_name(setting)
        case float() if not np.isfinite(setting):
            return str(setting)
        case None | int() | float():
            return setting
        case list() | tuple():
            return [_described(item) for item in setting]
        case BaseEstimator():
            own = setting.get_params(deep=False)
            return {type(setting).__name__: {name: _described(own[name]) for name in own}}
    return type(setting).__name__


def _file_name(path: str) -> str:
    # A Windows path splits at both kinds of slash.
    return PureWindowsPath(path).name
