"""Looking inside a fitted estimator, however it is wrapped."""

from typing import Any

from sklearn.pipeline import Pipeline

from ..discovery.screening import Screen


def final_estimator(model: Any) -> Any:
    """The model itself, a pipeline's last step or a search's winner."""
    inner = model[-1] if isinstance(model, Pipeline) else getattr(model, "best_estimator_", None)
    return model if inner is None else final_estimator(inner)


def fitted_attribute(model: Any, name: str) -> Any:
    """An attribute of the final estimator, else None."""
    return getattr(final_estimator(model), name, None)


def clinical_argument(model: Any) -> str:
    """The name under which `fit` passes the clinical table to the final estimator."""
    if isinstance(model, Pipeline):
        return f"{model.steps[-1][0]}__{clinical_argument(model[-1])}"
    return "clinical"


def screen_arguments(model: Any) -> list[str]:
    """The names under which `fit` passes covariates to a pipeline's `Screen` steps."""
    if isinstance(model, Pipeline):
        return [f"{name}__{own}" for name, step in model.steps for own in screen_arguments(step)]
    return ["covariates"] if isinstance(model, Screen) else []
