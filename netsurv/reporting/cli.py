"""The `netsurv` command. Commands import what they need, so that `--help` is instant."""

import gc
import signal
import sys
import warnings
from collections.abc import Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import __version__
from ..errors import InputError
from . import reading_options as reading
from .batch import Request, refusal_ends_command, write_reports

if TYPE_CHECKING:
    from .parameters import Plan

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a notebook parameter. May be repeated."),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run permutations and replicates on this Dask cluster."),
]
_REPORTS = Path("reports")
_ANALYSIS = _REPORTS / "analysis"


class Scaling(StrEnum):
    training = "training"
    cohort = "cohort"


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"netsurv {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find prognostic genes in expression data, and test whether they predict survival."""


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or existing folder.")],
) -> None:
    """Copy out the notebooks and parameter files, overwriting nothing."""
    from .starter import copy_starter_files

    with refusal_ends_command():
        written, kept = copy_starter_files(folder)
        for path in kept:
            typer.echo(f"Kept {path}, which exists already")
        typer.echo(f"Wrote {len(written)} files in {folder}")
        typer.echo("In that folder, try: netsurv run parameters/breast.yaml")


@app.command()
def run(
    files: Annotated[
        list[Path], typer.Argument(metavar="PARAMETERS...", help="YAML parameter files.")
    ],
    settings: Settings = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="The report's folder, or with several files their parent. [default: reports/NAME]",
        ),
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Write one report for each parameter file."""
    from .parameters import plan_from_file

    parent, single = out or _REPORTS, len(files) == 1
    requests = [
        Request(
            f"{file}: ",
            partial(plan_from_file, file, settings or []),
            out if out and single else parent / file.stem,
        )
        for file in files
    ]
    write_reports(requests, scheduler, index_folder=None if single else parent)


@app.command()
def analyze(
    context: typer.Context,
    expression: Annotated[str, typer.Option(metavar="SOURCE", help=reading.EXPRESSION)],
    clinical: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help=reading.CLINICAL)
    ] = None,
    network: reading.Network = None,
    gene_sets: reading.GeneSets = None,
    covariates: reading.Covariates = None,
    strata: reading.Strata = None,
    time: reading.Time = None,
    event: reading.Event = None,
    event_value: reading.EventValue = None,
    time_unit: reading.TimeUnit = None,
    where: reading.Where = None,
    gene_map: reading.GeneMap = None,
    transform: reading.Transform = None,
    platform: reading.Platform = None,
    cdf: reading.Cdf = None,
    permutations: Annotated[
        int, typer.Option(metavar="M", help="Permutations behind the p-value.")
    ] = 500,
    settings: Settings = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder.")] = _ANALYSIS,
    scheduler: Scheduler = None,
) -> None:
    """Write a report on your own cohort."""
    write_reports([Request("", partial(_plan_analysis, context.params), out)], scheduler)


@app.command()
def check(
    context: typer.Context,
    expression: Annotated[str, typer.Argument(help=reading.EXPRESSION)],
    clinical: Annotated[list[str] | None, typer.Argument(help=reading.CLINICAL)] = None,
    network: reading.Network = None,
    gene_sets: reading.GeneSets = None,
    covariates: reading.Covariates = None,
    strata: reading.Strata = None,
    time: reading.Time = None,
    event: reading.Event = None,
    event_value: reading.EventValue = None,
    time_unit: reading.TimeUnit = None,
    where: reading.Where = None,
    gene_map: reading.GeneMap = None,
    transform: reading.Transform = None,
    platform: reading.Platform = None,
    cdf: reading.Cdf = None,
    settings: Settings = None,
) -> None:
    """Say what analyze would read from your files, without fitting anything."""
    from .inputs import describe_inputs

    with refusal_ends_command():
        for text in describe_inputs(_plan_analysis(context.params).parameters):
            typer.echo(text)


def _plan_analysis(options: Mapping[str, Any]) -> "Plan":
    """Each option sets the analyze notebook's parameter of the same name."""
    from .parameters import plan_report

    own = ("settings", "out", "scheduler")
    named = {name: value for name, value in options.items() if name not in own}
    settings = [*reading.as_settings(named), *(options["settings"] or ())]
    return plan_report("analyze", {"clinical": None}, Path(), settings)


@app.command()
def predict(
    signature: Annotated[
        Path, typer.Argument(metavar="SIGNATURE", help="A report's signature.json.")
    ],
    expression: Annotated[
        Path,
        typer.Argument(metavar="EXPRESSION", help="A matrix, with genes in rows or columns."),
    ],
    scaling: Annotated[
        Scaling | None,
        typer.Option(
            help="training: measured and normalised like the training cohort. cohort: another "
            "platform, so standardise each gene. Without it, a scale in doubt is refused."
        ),
    ] = None,
    reference: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A cohort on the patients' platform, to standardise on."),
    ] = None,
    clinical: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The patients' covariates and strata, if it has any."),
    ] = None,
    horizon: Annotated[
        list[float] | None,
        typer.Option(metavar="T", help="Add survival at T, in the signature's unit. Repeatable."),
    ] = None,
    max_missing: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="The weight that may be missing. [default: 0.2]"),
    ] = None,
    transform: reading.Transform = None,
    gene_map: reading.GeneMap = None,
    platform: reading.Platform = None,
    cdf: reading.Cdf = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV here, not to the screen.")
    ] = None,
) -> None:
    """Apply a saved signature to new patients."""
    from ..models.signature import MAX_MISSING
    from .predict import predictions_csv

    with refusal_ends_command(), warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", UserWarning)
        inputs = filter(None, (signature, expression, reference, clinical))
        if out and out.exists() and any(map(out.samefile, inputs)):
            raise InputError(f"{out} is one of the inputs; choose another --out")
        csv = predictions_csv(
            signature,
            expression,
            scaling.value if scaling else None,
            reference,
            horizon or [],
            MAX_MISSING if max_missing is None else max_missing,
            transform or "auto",
            gene_map,
            platform,
            cdf,
            clinical,
        )
        for doubt in doubts:
            typer.echo(f"warning: {doubt.message}", err=True)
        if out:
            out.write_bytes(csv.encode())
        typer.echo(f"Wrote {out}\n" if out else csv, nl=False)


def main() -> None:
    # A batch system's SIGTERM gets the same clean-up as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # With JupyterLab installed, jsonschema spends a second on a grammar that no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    try:
        app()
    finally:
        gc.freeze()  # Collecting the libraries' objects would take most of the time to stop.
