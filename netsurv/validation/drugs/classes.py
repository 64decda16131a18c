"""Sensitive, intermediate and resistant cell lines, and the genes that a signature has in them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ...checks import number_below
from ...data.audit import Note, naming
from ...data.cell_lines import match_lines
from ...data.expression import numeric_values
from ...data.patients.samples import match_names
from ...errors import InputError, examples

Direction = Literal["sensitive", "resistant"]
CLASSES = ("sensitive", "intermediate", "resistant")


def response_classes(
    activity: pd.DataFrame, *, higher_is: Direction, deviations: float = 0.5
) -> pd.DataFrame:
    """Each line's class for each drug, missing where its activity is.

    Parameters
    ----------
    activity
        Cell lines x drugs, on a log scale.
    higher_is
        "sensitive" for CellMiner's z-scores and -log10 GI50; "resistant" for log10 GI50 or IC50.
    deviations
        Lines nearer than this many standard deviations to the drug's mean are intermediate.
    """
    if higher_is not in ("sensitive", "resistant"):
        raise InputError(
            f"higher_is must be 'sensitive' (CellMiner's z-scores, -log10 GI50) or 'resistant' "
            f"(log10 GI50), not {higher_is!r}."
        )
    deviations = number_below("deviations", deviations, np.inf, positive=True)
    numeric = activity.select_dtypes("number").astype(float)
    if numeric.shape != activity.shape or np.isinf(numeric.to_numpy()).any():
        raise InputError("Activity must be finite numbers: leave an unmeasured cell empty.")
    spread = numeric.std().where(numeric.nunique() > 1)
    z = ((numeric - numeric.mean()) / spread * (1 if higher_is == "resistant" else -1)).to_numpy()
    edge = deviations * (1 - 1e-9)  # a line on the edge is outside it, however it rounds
    classes = np.select([z >= edge, z <= -edge], ["resistant", "sensitive"], "intermediate")
    return pd.DataFrame(classes, activity.index, activity.columns).where(activity.notna())


def matched_panel(
    expression: pd.DataFrame, classes: pd.DataFrame, genes: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str], list[Note]]:
    """The common lines' usable genes in name order, their classes, the signature, and notes."""
    if classes.empty or not (classes.isin(CLASSES) | classes.isna()).all(axis=None):
        raise InputError("classes must be a table of lines x drugs made by ns.response_classes.")
    for kind, names in [("gene", expression.columns), ("drug", classes.columns)]:
        if names.has_duplicates:
            twice = examples(map(str, names[names.duplicated()]))
            raise InputError(f"A {kind} is listed twice ({twice}): keep one column for each.")
    expression, classes, notes = match_lines(expression, classes)
    values = pd.DataFrame(numeric_values(expression), expression.index, expression.columns)
    if np.isinf(values.to_numpy()).any():
        raise InputError("Expression has infinite values: for logarithms of 0, use log2(x + 1).")
    usable = (values.max() > values.min()) & (values.count() >= 0.8 * len(values))
    values = values.loc[:, usable].rename(columns=str).sort_index(axis=1)

    asked = pd.Index([genes] if isinstance(genes, str) else list(genes)).astype(str).unique()
    spelling = match_names(asked, values.columns)
    signature = list(dict.fromkeys(spelling[gene] for gene in asked if gene in spelling))
    if not signature:
        raise InputError(
            f"None of the signature's genes ({examples(asked)}) varies in the panel, whose genes "
            f"are named like {examples(values.columns)}: use the same identifiers."
        )
    lost = [gene for gene in asked if gene not in spelling]
    reason = "of the signature left out as absent, constant, or missing in over a fifth of lines"
    return values, classes, signature, notes + naming("Genes", reason, lost)
