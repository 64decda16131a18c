"""Genet's last step: the candidates in order of their bearing on survival."""

from typing import Any, Literal, get_args

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from ...checks import one_of
from ...data.training import training_data
from ...discovery.filters import relieff
from ...discovery.univariate import univariate_cox
from ...errors import InputError
from ...resampling import RandomState, resolve_seed
from ..hybrid.classes import classified

Ranking = Literal["cox", "forest", "relieff"]
_TREES = 200


def rank_candidates(
    expression: Any,
    survival: Any,
    ranking: Ranking = "cox",
    horizon: float | None = None,
    random_state: RandomState = 0,
) -> pd.Series:
    """Step 4: a weight for each gene of `expression`, best first, from its continuous values.

    "cox" is the size of the univariate Wald z. "forest" is a random forest's impurity importance
    and "relieff" the ReliefF weight, both for the risk classes at `horizon`.
    """
    check_ranking(ranking, horizon)
    matrix, outcome = training_data(expression, survival)
    frame = pd.DataFrame(matrix.values, matrix.samples, matrix.genes).sort_index(axis=1)
    frame = frame.loc[:, frame.max() > frame.min()]
    if frame.empty:
        weights = pd.Series(index=frame.columns, dtype=float)
    elif ranking == "cox":
        weights = univariate_cox(frame, outcome.structured())["z"].abs().dropna()
    else:
        assert horizon is not None
        filled = matrix._replace(values=frame.fillna(frame.mean()).to_numpy(), genes=frame.columns)
        known, high = classified(filled, outcome, horizon)
        if ranking == "relieff":
            weights = relieff(known, high)
        else:
            forest = RandomForestClassifier(_TREES, random_state=resolve_seed(random_state))
            weights = pd.Series(
                forest.fit(known.to_numpy(), high).feature_importances_, frame.columns
            )
    return weights.sort_values(ascending=False, kind="stable").rename("weight").rename_axis("gene")


def check_ranking(ranking: str, horizon: float | None) -> None:
    one_of("ranking", ranking, get_args(Ranking))
    if ranking != "cox" and horizon is None:
        raise InputError(f"ranking={ranking!r} compares high with low risk: give a horizon.")
