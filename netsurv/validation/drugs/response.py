"""A signature's leave-one-out accuracy for each drug, against random signatures and guessing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

from ...checks import number_below
from ...data.audit import Audit, Note, naming
from ...discovery.false_discovery import false_discovery_rates
from ...errors import InputError
from ...resampling import RandomState, progress_bar, resolve_seed, whole_number
from .classes import CLASSES, matched_panel
from .classifiers import CLASSIFIERS, LeaveOneOut
from .random_signatures import do_as_well, draw_signatures, stopping_count
from .result import DrugResponse

FEWEST_IN_CLASS = 3
MAX_SIGNATURES = 100_000
_COLUMNS = ["classifier", "accuracy", "guess", "p_guess", "draws", "as_good", "p"]


def drug_response(
    expression: pd.DataFrame,
    classes: pd.DataFrame,
    genes: Sequence[str],
    *,
    classifiers: Sequence[str] = tuple(CLASSIFIERS),
    random_signatures: int = 1000,
    level: float = 0.05,
    stop_early: bool = True,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> DrugResponse:
    """Test whether `genes` tell each drug's sensitive cell lines from its resistant ones.

    Parameters
    ----------
    expression, classes
        Cell lines x genes, and lines x drugs from `response_classes`. Random signatures come
        from all of the genes, so give the whole array.
    classifiers
        The best is taken, for the signature and for each random one alike.
    level, stop_early
        A drug's draws stop once its p-value could no longer reach `level`.
    """
    asked = [classifiers] if isinstance(classifiers, str) else list(classifiers)
    if not asked or not set(asked) <= set(CLASSIFIERS):
        raise InputError(f"classifiers must be among {list(CLASSIFIERS)}, not {asked!r}.")
    level = number_below("level", level, 1, positive=True)
    planned = whole_number("random_signatures", random_signatures, 0, MAX_SIGNATURES)
    names, seed = [name for name in CLASSIFIERS if name in asked], resolve_seed(random_state)
    panel, classes, signature, notes = matched_panel(expression, classes, genes)
    if planned and panel.shape[1] < 2 * len(signature):
        raise InputError(
            f"{panel.shape[1]} genes are too few to draw random signatures of {len(signature)} "
            "from: give the whole array, or set random_signatures to 0."
        )
    notes.append(Note("Genes", "can be drawn into a random signature", panel.shape[1]))
    own = np.sort(panel.columns.get_indexer(pd.Index(signature)))
    signatures = draw_signatures(panel.shape[1], len(own), planned, seed)
    stop_at = stopping_count(planned, level) if stop_early else planned + 1

    counts = pd.DataFrame({name: (classes == name).sum() for name in CLASSES})
    testable = counts[["sensitive", "resistant"]].min(axis=1) >= FEWEST_IN_CLASS
    few = f"not tested, having under {FEWEST_IN_CLASS} sensitive or resistant lines"
    notes += naming("Drugs", few, map(str, counts.index[~testable]))
    accuracy = pd.DataFrame(np.nan, classes.columns, names)
    predictions = pd.DataFrame(None, classes.index, classes.columns, dtype=object)
    rows = {}
    with progress_bar(planned * int(testable.sum()), "Random signatures", progress) as bar:
        for drug in classes.columns[testable]:
            used = classes[drug].isin(["sensitive", "resistant"]).to_numpy()
            values = panel.to_numpy()[used]
            resistant = classes[drug].to_numpy()[used] == "resistant"
            observed = LeaveOneOut(values[:, own], resistant, seed)
            misses = np.array([observed.all_misses(name) for name in names])
            accuracy.loc[drug] = (~misses).mean(axis=1)
            best = int(misses.sum(axis=1).argmin())
            errors, lines = int(misses[best].sum()), len(values)
            predictions.loc[used, drug] = np.where(
                resistant ^ misses[best], "resistant", "sensitive"
            )
            as_good = do_as_well(
                values, resistant, signatures, names, errors, stop_at, seed, n_jobs, bar
            )
            guess = max(resistant.sum(), (~resistant).sum()) / lines
            p_guess = min(1.0, len(names) * binom.sf(lines - errors - 1, lines, guess))
            p = (as_good.sum() + 1) / (len(as_good) + 1) if planned else np.nan
            share = (lines - errors) / lines
            rows[drug] = [names[best], share, guess, p_guess, len(as_good), as_good.sum(), p]

    table = counts.join(pd.DataFrame(list(rows.values()), list(rows), _COLUMNS))
    table = table.astype({"draws": "Int64", "as_good": "Int64", "p": float})
    table["q"] = false_discovery_rates(table["p"])
    table["predicts"] = (table["q"] <= level) & (table["p_guess"] <= level)
    return DrugResponse(
        table.rename_axis("drug"),
        accuracy,
        predictions,
        signature,
        planned,
        level,
        Audit((*notes,)),
    )
