"""A cohort from an expression source and clinical tables, or from a named example."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import pandas as pd

from ..checks import one_of
from ..errors import InputError
from .audit import Note
from .cohort import Cohort, refuse_outcome_as_gene
from .examples import load_example
from .expression import numeric_values
from .formats.download import source_name
from .formats.files import FilePath
from .formats.matrix import Loaded
from .formats.tables import TextTable
from .gene_map import GeneMapSource, current_symbols, read_gene_map
from .patients.clinical import Where, conditions, read_clinical_tables, typed
from .patients.endpoints import find_endpoint
from .patients.follow_up import event_in_heading, read_survival
from .patients.layout import by_sample
from .patients.outcome import EventValue, checked_time_unit
from .patients.pairing import pair_samples
from .patients.samples import as_names
from .sources import load_expression, read_clinical
from .transform import Transform


def read_cohort(
    expression: Any,
    clinical: Any = None,
    *,
    time: str | None = None,
    event: str | None = None,
    event_value: EventValue | None = None,
    time_unit: str | None = None,
    start: str | None = None,
    end: str | Sequence[str] | None = None,
    where: Where | None = None,
    gene_map: GeneMapSource | None = None,
    transform: str = "auto",
    platform: FilePath | None = None,
    cdf: FilePath | None = None,
    sheet: str | None = None,
) -> Cohort:
    """Read expression and outcomes, and join them by sample name.

    Parameters
    ----------
    expression
        A matrix with genes in rows or in columns, a GEO series ("geo:GSE26712"), CEL files, an
        AnnData, or "example:NAME".
    clinical
        A table with each sample's or patient's outcome, or a list of tables to join. It may be
        left out when `expression` holds the outcome too.
    time, event
        The outcome's columns, where their names do not make it evident.
    event_value
        The label or labels that mean the event, where that is not evident.
    time_unit
        "days", "weeks", "months" or "years", where the table does not say.
    start, end
        Columns of dates, in place of `time`. `end` may be two: last contact, then death.
    where
        The patients to keep, as {"column": value or list of values}; {"column": {"not": values}}
        leaves those out.
    gene_map
        An alias table's path or address, to turn gene identifiers into symbols.
    transform
        "auto" takes logarithms of raw counts and intensities; or "none", "log2", "log2cpm".
    platform, cdf
        The GEO platform table that names the probes; the chip definition of CEL files.
    sheet
        The worksheet that holds the clinical table.
    """
    # First, so that a mistake in these does not wait for a large file.
    one_of("transform", transform, get_args(Transform))
    time_unit = checked_time_unit(time_unit)
    if not isinstance(where, Mapping | None):
        raise InputError(f"where is {where!r}: give columns and values, as in {{'stage': 'III'}}.")
    aliases = None if gene_map is None else read_gene_map(gene_map)
    if isinstance(expression, str) and expression.startswith("example:"):
        if any(given is not None for given in (clinical, time, event, event_value, start, end)):
            raise InputError(
                f"{expression} brings its own outcome: leave out clinical, time, event, "
                "event_value, start and end."
            )
        example = load_example(expression.removeprefix("example:"))
        time_unit = _agreed_unit(time_unit, example.time_unit, expression)
        if not where and gene_map is None and transform == "auto":
            return example
        loaded, time, event = _as_loaded(example), "time", "event"
    elif clinical is None:
        ends = [end] if isinstance(end, str) else end or []
        named = [name for name in (time, event, start, *ends, *(where or ())) if name]
        loaded = load_expression(
            expression,
            platform=platform,
            cdf=cdf,
            sheet=sheet,
            combined=True,
            clinical_columns=named,
        )

    if clinical is not None:
        table = read_clinical_tables(clinical, sheet)
    elif loaded.clinical is not None:
        table = TextTable(loaded.clinical, source_name(expression), loaded.delimiter)
    else:
        raise InputError("No clinical file was given: name one with each sample's time and event.")
    endpoint = find_endpoint(table.cells, table.source, time, event, start, end)
    unit = _agreed_unit(time_unit, endpoint.time_unit, f"follow-up from {endpoint.time!r}")
    wanted = conditions(table, where)
    if clinical is not None:  # Likewise, only once the outcome has been found.
        loaded = load_expression(expression, platform=platform, cdf=cdf, clinical=table.cells)

    matrix, position, layout = by_sample(loaded.matrix, table.cells, table.source, loaded.clinical)
    refuse_outcome_as_gene(matrix.columns, endpoint.columns)
    key = table.cells.columns[position]
    if key in endpoint.columns:
        raise InputError(f"{table.source} has no column of sample names: add one, in first place.")
    cells = table.cells.set_axis(pd.Index(table.cells.iloc[:, position]))
    pairing = pair_samples(
        as_names(matrix.index),
        numeric_values(matrix),
        cells[endpoint.columns],
        cells,
        wanted,
        one_table=clinical is None,
    )
    rows = pairing.rows_of(cells)
    if event_value is None:
        event_value = event_in_heading(rows, endpoint.event)
    survival, time_notes = read_survival(rows, endpoint, event_value, table.source, table.delimiter)
    covariates = rows.drop(columns=[key, "", *endpoint.columns], errors="ignore")
    covariates, type_notes = typed(covariates, table.delimiter)
    genes, gene_notes = current_symbols(matrix.columns, aliases, "Genes")
    files = Note("Source", " and ".join(dict.fromkeys([source_name(expression), table.source])))
    return Cohort(
        matrix.set_axis(genes, axis=1, copy=False),
        survival,
        covariates,
        unit,
        event_value=event_value,
        transform=transform,
        notes=[
            files,
            *table.notes,
            layout,
            *loaded.notes,
            *endpoint.notes,
            *time_notes,
            *gene_notes,
        ],
        pairing=pairing._replace(notes=pairing.notes + type_notes),
    )


def _as_loaded(example: Cohort) -> Loaded:
    """An example as if it came from one file, so that it is filtered and mapped like one."""
    cells = read_clinical(example.survival.join(example.clinical).reset_index()).cells
    notes = [note for note in example.audit.notes if note.topic in ("Source", "Caution")]
    outcome = next(note for note in example.audit.notes if note.topic == "Outcome")
    return Loaded(example.expression, cells, [*notes, outcome])


def _agreed_unit(unit: str | None, evident: str | None, source: str) -> str | None:
    if unit and evident and unit != evident:
        raise InputError(
            f"time_unit is {unit!r}, but {source} is in {evident}: leave time_unit out, as it "
            "names the unit and converts nothing."
        )
    return unit or evident
