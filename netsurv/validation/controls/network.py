"""Did the network help? The same folds with the real network, with none and with rewired ones."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ...data.cohort import Cohort
from ...data.rewiring import Rewired
from ...errors import InputError
from ...resampling import (
    RandomState,
    Stream,
    resolve_seed,
    whole_number,
)
from ...verdict import LEVEL, can_reach_level, format_p
from ..accuracy import bootstrap_rows, resampled_concordance
from ..folds import seeded, shares_work
from ..procedure import cross_validated_km
from ..result import CrossValidatedKM
from .common import MAX_DRAWS, NO_PAIRS, Control, draw_seeds, median_and_range, rank_among, run_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESAMPLES = 400


@dataclass(frozen=True, eq=False, repr=False)
class NetworkControl(Control):
    """The result of `network_control`.

    `real` and `without` are the cross-validations with the network and with none. `rewired` has
    the concordance and statistic of each rewired network. `gain_interval` is a descriptive 95%
    interval for `gain`, from resampling the patients with their scores fixed.
    """

    real: CrossValidatedKM
    without: CrossValidatedKM
    rewired: pd.DataFrame
    gain_interval: tuple[float, float]

    @property
    def gain(self) -> float:
        """The concordance with the network, less that with none."""
        return self.real.concordance - self.without.concordance

    @property
    def p_value(self) -> float:
        """The real network's rank in concordance among the rewired ones, as a share."""
        return rank_among(self.real.concordance, self.rewired["concordance"])

    @property
    def helped(self) -> bool:
        """Whether it beats chance, the rewired networks, and no network by a clear margin.

        The rank among rewired networks ignores the luck of the patients; the interval does not.
        """
        return self.real.concordance > 0.5 and self.p_value <= LEVEL and self.gain_interval[0] > 0

    @property
    def table(self) -> pd.DataFrame:
        spread = pd.DataFrame({name: median_and_range(v) for name, v in self.rewired.items()})
        rows = {"real": _figures(self.real), "none": _figures(self.without)}
        table = pd.concat([pd.DataFrame(rows).T, spread.rename(index="rewired, {}".format)])
        return table.rename_axis("network")

    def verdict(self) -> str:
        if self.real.is_empty:
            return "The network did not help: with it, no gene was selected in any fold."
        if np.isnan(self.real.concordance):
            return f"No verdict on the network, as {NO_PAIRS}."
        figures = (
            f"concordance is {self.real.concordance:.3f} with it, {self.without.concordance:.3f} "
            f"with none and a median of {self.rewired['concordance'].median():.3f} when rewired"
        )
        if not can_reach_level(len(self.rewired)):
            return f"No verdict on the network, as too few were rewired: {figures}."
        if self.helped:
            return f"The network helped: {figures} (p = {format_p(self.p_value)})."
        if self.gain_interval[1] < 0:
            return f"The model did better without the network: {figures}."
        return f"There is no clear evidence that the network helped: {figures}."

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The rewired networks' concordances, with the real network's and that of none."""
        from ...plots.controls import plot_against_controls

        marks = {"Real network": self.real.concordance, "No network": self.without.concordance}
        return plot_against_controls(self.rewired["concordance"], "Rewired networks", marks, ax)


def network_control(
    model: Any,
    cohort: Cohort,
    rewirings: int = 19,
    folds: int = 5,
    random_state: RandomState = 0,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> NetworkControl:
    """Cross-validate on the same folds with the model's network, with none and with rewired ones.

    Rewiring keeps each gene's number of neighbours among the genes that the model is given. A
    learned network, such as co-expression, is built and rewired within each training set.
    """
    rewirings = whole_number("rewirings", rewirings, 1, MAX_DRAWS)
    seed = resolve_seed(random_state)
    model = seeded(model, seed)
    if not (networks := networks_of(model)):
        raise InputError(
            f"{type(model).__name__} has no network to test: give a model with one, such as "
            "NetCox(network)."
        )
    validate = partial(
        cross_validated_km,
        cohort=cohort,
        folds=folds,
        permutations=0,
        random_state=seed,
        n_jobs=1,
        progress=False,
    )
    real, without = validate(model), validate(clone(model).set_params(**dict.fromkeys(networks)))
    variants = [
        clone(model).set_params(**{name: Rewired(given, draw) for name, given in networks.items()})
        for draw in draw_seeds(seed, Stream.REWIRING, rewirings)
    ]
    rows = run_each(
        partial(_variant_figures, validate),
        variants,
        "Rewired networks",
        shares_work(model),
        n_jobs,
        progress,
    )
    rewired = pd.DataFrame(rows, pd.RangeIndex(1, rewirings + 1, name="rewiring"))
    return NetworkControl(real, without, rewired, _gain_interval(real, without))


def networks_of(model: Any) -> dict[str, Any]:
    """The `network` settings in use, however deep in a pipeline, by their `set_params` names."""
    settings = model.get_params() if hasattr(model, "get_params") else {}
    return {
        name: value
        for name, value in settings.items()
        if name.split("__")[-1] == "network" and value is not None and not hasattr(value, "fit")
    }


def _variant_figures(validate: partial[CrossValidatedKM], model: Any) -> dict[str, float]:
    return _figures(validate(model))


def _figures(result: CrossValidatedKM) -> dict[str, float]:
    return {"concordance": result.concordance, "statistic": result.statistic}


def _gain_interval(real: CrossValidatedKM, without: CrossValidatedKM) -> tuple[float, float]:
    draws = bootstrap_rows(real.patients.index, real.seed, _RESAMPLES)
    first, second = (resampled_concordance(r.survival, r.patients, draws) for r in (real, without))
    gains = first - second
    return float(gains.quantile(0.025)), float(gains.quantile(0.975))
