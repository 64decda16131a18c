"""Each patient's time and event, from the text of the columns that an endpoint names."""

import numpy as np
import pandas as pd

from ...errors import InputError
from ..audit import Note, naming
from ..formats.cells import NotANumber, read_numbers
from .column_names import may_mark_survivors, plain_name
from .dates import day_numbers
from .endpoints import Endpoint
from .event_words import keyed_event
from .outcome import EventValue, coded_events, distinct_labels


def event_in_heading(rows: pd.DataFrame, event: str | None) -> str | None:
    """The event's code, if the heading gives it; a heading that casts doubt on 1 is refused."""
    if event is None:
        return None
    code = keyed_event(event, distinct_labels(rows[event]))
    if may_mark_survivors(plain_name(event) if code else event, rows[event]):
        raise InputError(
            f"Column {event!r} may mark survivors, not events: set event_value to the code that "
            "means the event."
        )
    return code


def read_survival(
    rows: pd.DataFrame,
    endpoint: Endpoint,
    event_value: EventValue | None,
    source: str,
    delimiter: str,
) -> tuple[pd.DataFrame, list[Note]]:
    """Columns `time`, as numbers, and `event`, as the table labels it."""
    event, death = endpoint.event, endpoint.death
    ends = [endpoint.time, death] if death else [endpoint.time]
    if endpoint.start:
        days = day_numbers(rows[[endpoint.start, *ends]], source)
        times = days[ends].sub(days[endpoint.start], axis=0)
        _refuse_reversed(rows, endpoint.start, times)
    else:
        times = pd.DataFrame({end: _numbers(rows[end], source, delimiter) for end in ends})
    if death is None:
        return pd.DataFrame({"time": times[endpoint.time], "event": rows[event]}), []

    has_died = times[death].notna()
    labels = rows[event] if event else has_died.map({True: "dead", False: "alive"})
    codes = coded_events(labels, event_value)
    # Someone who died of another cause is censored at death.
    time = times[death].where((codes == 1) | has_died, times[endpoint.time])
    notes = naming(
        "Outcome",
        f"censored at the time in {death!r}, as {event!r} does not give them the event",
        rows.index[has_died & (codes == 0)],
    )
    later = rows.index[times[endpoint.time] > times[death]]
    notes += naming("Outcome", "last seen after their death; the death is used", later)
    return pd.DataFrame({"time": time, "event": labels}), notes


def _numbers(cells: pd.Series, source: str, delimiter: str) -> pd.Series:
    try:
        time = read_numbers(cells.tolist(), f"Column {cells.name!r} of {source}", delimiter)
    except NotANumber as error:
        raise InputError(
            f"Patient {cells.index[error.position]!r} has {error.cell!r} in column "
            f"{cells.name!r} of {source}: follow-up must be a plain number, or empty; name "
            "columns of dates with start and end."
        ) from None
    return pd.Series(time, cells.index)


def _refuse_reversed(rows: pd.DataFrame, start: str, times: pd.DataFrame) -> None:
    if (times < 0).any(axis=None):
        row, column = np.argwhere(times < 0)[0]
        patient, end = rows.iloc[row], times.columns[column]
        raise InputError(
            f"Patient {patient.name!r} has {end!r} on {patient[end]!r}, before {start!r} on "
            f"{patient[start]!r}: correct the date, or leave it empty."
        )
