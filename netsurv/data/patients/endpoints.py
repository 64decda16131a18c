"""Finding the time and event columns of a clinical table under their usual names."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from ...errors import InputError, examples
from ..audit import Note, naming
from ..formats.headings import compact
from .column_names import (
    CONTACT_DATE,
    CONTACT_TIME,
    DEATH_DATE,
    DEATH_TIME,
    FOLLOW_UP,
    OF_DEATH,
    OVERALL,
    START_DATE,
    UNSTATED,
    columns_like,
    known_unit,
    named_column,
    outcome_candidates,
    plain_name,
    unit_in_name,
)


class Endpoint(NamedTuple):
    """Follow-up runs to `time`, or to `death` for those who died; both are dates after `start`."""

    time: str
    event: str | None
    """None when only a time of death tells who died."""
    time_unit: str | None
    notes: list[Note]
    death: str | None = None
    start: str | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.start, self.time, self.death, self.event) if name]


def find_endpoint(
    table: pd.DataFrame,
    source: str,
    time: str | None,
    event: str | None,
    start: str | None = None,
    end: str | Sequence[str] | None = None,
) -> Endpoint:
    """The named columns, or the evident ones: overall survival where there are several."""
    times, events = outcome_candidates(table)
    time, event = (
        named_column(table, source, "time", time),
        named_column(table, source, "event", event),
    )
    if time and (start or end):
        raise InputError("Both time and dates are named: give either time, or start and end.")
    pair = columns_like(table, CONTACT_TIME)[:1] + columns_like(table, DEATH_TIME)[:1]
    of_death = event is None or events.get(event) in OF_DEATH
    unsettled = time is None and of_death and not {OVERALL, UNSTATED} & set(times.values())
    by_pair = of_death and (time in pair if time else _yield_to_pair(times, events))
    if start or end:
        endpoint = _dated(table, source, events, event, start, end)
    elif len(pair) == 2 and (by_pair or time == pair[1]):
        endpoint = _paired(table, source, events, event, *pair)
    elif unsettled and columns_like(table, START_DATE) and columns_like(table, CONTACT_DATE):
        endpoint = _dated(table, source, events, event, None, None)
    else:
        endpoint = _timed(table, source, times, events, time, event)
    for column in endpoint.columns:
        if endpoint.columns.count(column) > 1:
            raise InputError(f"Column {column!r} is named twice: name different columns.")
        if list(table.columns).count(column) > 1:
            raise InputError(f"{source} has several columns named {column!r}: keep one.")
    others = [column for column in dict.fromkeys([*times, *pair]) if column not in endpoint.columns]
    unused = naming("Outcome", "other follow-up columns not used; choose one with time", others)
    return endpoint._replace(notes=endpoint.notes + [replace(note, count=None) for note in unused])


def _yield_to_pair(times: dict[str, str], events: dict[str, str]) -> bool:
    """Whether times of death and last contact say more than any one column of times."""
    if OVERALL in times.values():
        return False
    # 'time' beside 'event' was put there on purpose; a follow-up may stop short of the death.
    return UNSTATED not in events.values() or all(
        FOLLOW_UP.search(plain_name(column)) for column in times if times[column] == UNSTATED
    )


def _timed(
    table: pd.DataFrame,
    source: str,
    times: dict[str, str],
    events: dict[str, str],
    time: str | None,
    event: str | None,
) -> Endpoint:
    if time is None and event is None:
        time = _only(table, source, "time", _preferred_times(times, events), times)
    if time is None:
        time = _only(table, source, "time", _partners(events.get(str(event)), times), times)
    if event is None:
        event = _only(table, source, "event", _partners(times.get(time), events), events)
    meaning = times.get(time, UNSTATED)
    text = f"time from column {time!r}, event from column {event!r}"
    notes = [Note("Outcome", text if meaning == UNSTATED else f"{meaning}: {text}")]
    return Endpoint(time, event, unit_in_name(time) or known_unit(table, time), notes)


def _paired(
    table: pd.DataFrame,
    source: str,
    events: dict[str, str],
    event: str | None,
    last: str,
    death: str,
) -> Endpoint:
    if unit_in_name(last) != unit_in_name(death):
        raise InputError(f"Columns {last!r} and {death!r} of {source} differ in unit: convert one.")
    event = event or _death_event(table, source, events)
    text = f"{OVERALL}: time {_until(last, death, event)}"
    return Endpoint(last, event, unit_in_name(last), [Note("Outcome", text)], death)


def _dated(
    table: pd.DataFrame,
    source: str,
    events: dict[str, str],
    event: str | None,
    start: str | None,
    end: str | Sequence[str] | None,
) -> Endpoint:
    start = named_column(table, source, "start", start)
    start = start or _only(table, source, "start", columns_like(table, START_DATE), {})
    given = [end] if isinstance(end, str) else end or []
    ends = [str(named_column(table, source, "end", name)) for name in given]
    if len(ends) > 2:
        raise InputError("end names too many columns: give the last contact, then the death.")
    deaths = columns_like(table, DEATH_DATE)
    last = [name for name in ends if name not in deaths]
    if not ends or (not last and columns_like(table, CONTACT_DATE)):
        last = [_only(table, source, "end", columns_like(table, CONTACT_DATE), {})]
    ends = last + [name for name in ends if name in deaths]
    if len(ends) == 1 and ends[0] not in deaths:
        # A plain 'status' beside an end of unknown meaning could be about relapse.
        meanings = {events.get(event)} if event else set(events.values()) & set(OF_DEATH)
        is_contact = CONTACT_DATE.fullmatch(plain_name(ends[0]))
        if meanings <= set(OF_DEATH) and (is_contact or UNSTATED not in meanings):
            ends += deaths[:1]
    death = ends[1] if len(ends) == 2 else None
    event = event or _death_event(table, source, events, required=death is None)
    text = f"follow-up starts at the date in column {start!r}; its end is "
    notes = [Note("Outcome", text + _until(ends[0], death, event))]
    return Endpoint(ends[0], event, "days", notes, death, start)


def _death_event(
    table: pd.DataFrame, source: str, events: dict[str, str], required: bool = False
) -> str | None:
    fitting = _partners(OVERALL, events)
    return _only(table, source, "event", fitting, events) if fitting or required else None


def _until(last: str, death: str | None, event: str | None) -> str:
    ends = f"from column {last!r}"
    if death:
        ends = f"from column {death!r} for those who died and {last!r} for the others"
    if event is None:
        return f"{ends}; a patient counts as dead if {death!r} is filled"
    return f"{ends}, event from column {event!r}"


def _preferred_times(times: dict[str, str], events: dict[str, str]) -> list[str]:
    for meaning in (OVERALL, UNSTATED):
        if found := [column for column in times if times[column] == meaning]:
            return [column for column in found if compact(column) == "time"] or found
    # Deaths without a time column: another endpoint is probably not what is wanted.
    return [] if set(OF_DEATH) & set(events.values()) else list(times)


def _partners(meaning: str | None, columns: dict[str, str]) -> list[str]:
    """The columns that could go with one of the given endpoint, from the best kind there is."""
    if meaning is None:
        return list(columns)
    kinds = {
        OVERALL: [{OVERALL}, {"death"}, {UNSTATED}],
        "death": [{OVERALL}, {UNSTATED}],
        UNSTATED: [{UNSTATED, "death", OVERALL}],
    }
    for kind in kinds.get(meaning, [{meaning}]):
        if found := [column for column in columns if columns[column] in kind]:
            return [column for column in found if compact(column) in ("time", "event")] or found
    return []


def _only(
    table: pd.DataFrame, source: str, role: str, fitting: list[str], candidates: dict[str, str]
) -> str:
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise InputError(
            f"{source} has several possible {role} columns: set {role} to one of "
            f"{examples(fitting, 12)}."
        )
    choices = [*candidates, *(column for column in table.columns if column not in candidates)]
    raise InputError(
        f"{source} has no evident {role} column: set {role} to one of {examples(choices, 12)}."
    )
