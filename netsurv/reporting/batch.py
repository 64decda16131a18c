"""Write several reports, of which any may fail, and turn failures into messages and a status."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from ..errors import InputError, NetsurvError

if TYPE_CHECKING:
    from .parameters import Plan

_SOME_FAILED, _NOTHING_RAN = 1, 2


class Request(NamedTuple):
    label: str  # starts its error messages
    plan: Callable[[], "Plan"]
    folder: Path


def write_reports(
    requests: list[Request], scheduler: str | None, index_folder: Path | None = None
) -> None:
    """Name every request that is refused before starting on the others."""
    from .publish import check_destination

    failures: list[Exception] = []
    plans: dict[Path, tuple[str, Plan]] = {}
    for label, plan, folder in requests:
        with _reporting_failure(label, failures):
            if folder in plans:
                raise InputError(f"another parameter file of this name also writes {folder}")
            check_destination(folder)
            plans[folder] = label, plan()
    if not plans:
        raise typer.Exit(_NOTHING_RAN)
    if scheduler is not None:
        with refusal_ends_command():
            _check_scheduler(scheduler)

    from .index import write_index
    from .runner import write_report

    for folder, (label, checked) in plans.items():
        with _reporting_failure(label, failures):
            typer.echo(f"Wrote {write_report(checked, folder, scheduler)}")
    if index_folder:
        with _reporting_failure("index: ", failures):
            typer.echo(f"Wrote {write_index(index_folder)}")
    if failures:
        raise typer.Exit(_SOME_FAILED)


@contextmanager
def refusal_ends_command() -> Iterator[None]:
    failures: list[Exception] = []
    with _reporting_failure("", failures):
        yield
    if failures:
        raise typer.Exit(_NOTHING_RAN)


def _check_scheduler(address: str) -> None:
    from ..resampling.cluster import connect

    with connect(address) as client:
        if not client.nthreads():
            typer.echo(f"{address} has no workers yet; the run will wait for one", err=True)


@contextmanager
def _reporting_failure(label: str, failures: list[Exception]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Whatever goes wrong, the other reports still run.
        kind = "" if isinstance(error, NetsurvError | OSError) else f"{type(error).__name__}: "
        cause = " ".join(line.strip() for line in str(error).splitlines())
        typer.echo(f"error: {label}{kind}{cause}", err=True)
        failures.append(error)
