"""Calendar dates as people write them, with the order of day and month taken from the data."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import numpy as np
import pandas as pd

from ...errors import InputError
from ..formats.cells import is_missing

_MONTHS = "january february march april may june july august september october november december"
_CLUTTER = re.compile(
    r"[t ]\s*\d\d?:\d\d.*$|^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b( of)?"
)
_SPREADSHEET_DAY = re.compile(r"([1-6]\d{4})([.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def day_numbers(cells: pd.DataFrame, source: str) -> pd.DataFrame:
    """Each date as a count of days, NaN where missing. The index names the patients."""
    written = [cell for cell in pd.unique(cells.to_numpy().ravel()) if not is_missing(cell)]
    readings = {cell: (_date(cell, True), _date(cell, False)) for cell in written}
    for cell in written:
        if not any(readings[cell]):
            row, column = np.argwhere(cells.to_numpy() == cell)[0]
            raise InputError(
                f"Patient {cells.index[row]!r} has {cell[:60]!r} in column "
                f"{cells.columns[column]!r} of {source}, which is not a full date in the past: "
                "write it as 2019-03-25, or leave it empty."
            )
    order = _order(readings, source)
    days = {cell: day.toordinal() for cell in written if (day := readings[cell][order])}
    return cells.map(lambda cell: days.get(cell, np.nan)).astype(float)


def _order(readings: dict[str, tuple[date | None, date | None]], source: str) -> int:
    """0 if days come before months, and 1 if after."""
    day_first = next((cell for cell, (_, other) in readings.items() if not other), None)
    month_first = next((cell for cell, (other, _) in readings.items() if not other), None)
    if day_first and month_first:
        raise InputError(
            f"{source} has dates with the day first ({day_first!r}) and with the month first "
            f"({month_first!r}): write them all as 2019-03-25."
        )
    unclear = next((cell for cell, (one, other) in readings.items() if one != other), None)
    if unclear and not (day_first or month_first):
        raise InputError(
            f"No date in {source} shows whether {unclear!r} has the day or the month first: "
            "write the dates as 2019-03-25."
        )
    return int(month_first is not None)


def _date(cell: str, day_first: bool) -> date | None:
    text = _CLUTTER.sub("", cell.strip().casefold())
    if serial := _SPREADSHEET_DAY.fullmatch(text):
        found = _SPREADSHEET_EPOCH + timedelta(int(serial[1]))
    else:
        compact = re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)
        try:
            found = _from_parts(
                compact.groups() if compact else re.findall(r"\d+|[a-z]+", text), day_first
            )
        except ValueError, OverflowError:
            return None
    # The bounds also catch stand-ins for 'none', such as 9999-12-31 and 1900-01-01.
    return found if found.year > 1900 and found <= date.today() else None


def _from_parts(parts: Iterable[str], day_first: bool) -> date:
    first, second, third = parts
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif second.isalpha() or (day_first and first.isdigit()):
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if month.isalpha():
        (number,) = (i for i, name in enumerate(_MONTHS.split(), 1) if name.startswith(month))
    else:
        number = int(month)
    if len(year) != 2:
        return date(int(year), number, int(day))
    # The latest such year that has begun.
    now = date.today().year
    return date(now - (now - int(year)) % 100, number, int(day))
