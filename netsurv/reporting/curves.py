"""Kaplan-Meier curves, as every report shows them."""

from collections.abc import Mapping

import numpy as np

from ..validation.result import CrossValidatedKM
from .report import Draw, Report


def show_curves(
    report: Report, curves: Mapping[str, Draw], name: str, caption: str, outcome: str
) -> None:
    """A panel under each title. `outcome` names what the times measure."""
    width = 3.7 if len(curves) == 3 or len(curves) > 4 else 4.6
    report.panels(curves, name, caption, (width, 4.0), outcome)


def note_empty_folds(report: Report, name: str, result: CrossValidatedKM) -> None:
    empty, folds = (np.ptp(result.fold_scores, axis=1) == 0).sum(), len(result.models)
    if 0 < empty < folds:
        report.note(
            f"{name} selected no gene in {empty} of {folds} folds; the patients of such a fold "
            "all count as low risk."
        )
