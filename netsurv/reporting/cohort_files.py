"""A cohort as one parameter of a notebook."""

from typing import Annotated, Required, TypedDict

from pydantic import BeforeValidator, Field

from ..data.transform import Transform
from .parameter_types import Download, Labels, Platform, Source, Where


class _Arguments(TypedDict, total=False):
    """The arguments of `read_cohort`."""

    expression: Required[Source]
    clinical: Source | list[Source]
    time: str
    event: str
    event_value: Labels
    time_unit: str
    start: str
    end: str
    where: Where
    gene_map: Download
    transform: Transform
    platform: Platform
    cdf: Download
    sheet: str


def _check_keys(given: object) -> object:
    known = _Arguments.__annotations__
    if not isinstance(given, dict) or "expression" not in given:
        raise ValueError("give each cohort as {expression: FILE, clinical: FILE, time_unit: UNIT}")
    if unknown := [key for key in given if key not in known]:
        raise ValueError(f"a cohort has no {unknown[0]!r}; choose from {', '.join(known)}")
    return given


CohortFiles = Annotated[_Arguments, BeforeValidator(_check_keys)]
NamedCohorts = Annotated[dict[str, CohortFiles], Field(min_length=1)]
Times = Annotated[list[Annotated[float, Field(gt=0)]], Field(min_length=1)]
