"""What the text of a cell means: a number, a missing value, or neither."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError

_MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "-", "--", "---", "'--", "–", "—", "?"}
    | {"missing", "unknown", "not available", "not applicable", "not reported", "not evaluated"}
    | {"[discrepancy]", "[pending]"}
)
_USUAL_MISSING = ("", "NA")
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d+")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mrz|okt|dez)"  # also in German
_DATE = re.compile(
    rf"\d\d?-{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d{{1,4}}([-/.]\d{{1,4}}){{2}}([ T].*)?", re.IGNORECASE
)
_WHOLE = re.compile(r"\t *-?\d+ *\t")
# A cell such as 1,234 may hold thousands; any other cell with the mark proves it a decimal mark.
_DECIMAL = {
    mark: re.compile(rf"\t(?! *-?[1-9]\d{{0,2}}[{mark}]\d{{3}} *\t)[^\t{mark}]*[{mark}]\d")
    for mark in ".,"
}


def is_missing(cell: str) -> bool:
    text = cell.strip().casefold()
    return text in _MISSING or text.strip("[]") in _MISSING


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell) or cell.strip(" +-").casefold() == "inf")


def is_date(name: str) -> bool:
    """Whether it is what a spreadsheet makes of a gene such as SEPT2 or MARCH1."""
    return _DATE.fullmatch(name) is not None


def as_float(cell: str) -> float:
    """The value of a cell that `is_number`, taking a comma for the decimal mark."""
    return float(cell.replace(",", ".").replace("−", "-"))


def are_measurements(names: Sequence[str]) -> bool:
    """Whether a column that should hold names holds mostly decimal numbers."""
    return 2 * sum(_FRACTION.fullmatch(name) is not None for name in names) > len(names)


class NotANumber(InputError):
    """A cell holds text; the caller knows the file and the place, and words the message."""

    def __init__(self, position: int, cell: str) -> None:
        super().__init__(f"{cell!r} is not a number.")
        self.position, self.cell = position, cell[:60]


class NumberReader:
    """Reads the numbers of one matrix or column, which must agree on their decimal mark.

    Call `read` on each run of cells, then `confirm` before using any of the values.
    """

    def __init__(self, source: str, delimiter: str) -> None:
        self._source = source
        # Points group thousands only in the locales that separate cells by semicolons.
        self._unproven = {",", "."} if delimiter == ";" else {","}
        self._example: dict[str, str] = {}
        self._saw_whole_number = False

    def read(self, cells: Sequence[str]) -> NDArray[np.float64]:
        """The cells as numbers, NaN where missing. Runs of cells may come joined by tabs."""
        text = "\t".join(["", *cells, ""])
        self._observe(text)
        # As one long column, which Arrow reads as fast for any shape of table.
        column = pc.split_pattern(pa.array([text[1:-1].replace(",", ".")]), "\t").flatten()
        with suppress(pa.ArrowInvalid):
            return _floats(column, _USUAL_MISSING) if cells else np.empty(0)
        with suppress(pa.ArrowInvalid):
            return _floats(pc.utf8_lower(pc.utf8_trim_whitespace(column)), _MISSING)
        return np.array([_number(cell, i) for i, cell in enumerate(text[1:-1].split("\t"))])

    def confirm(self) -> None:
        """Refuse numbers whose commas or points could mean two things."""
        if len(self._example) == 2:
            raise InputError(
                f"{self._source} has numbers with a point ({self._example['.']!r}) and with a "
                f"comma ({self._example[',']!r}): use one decimal mark and no thousands separator."
            )
        for mark, example in self._example.items():
            if mark in self._unproven and self._saw_whole_number:
                raise InputError(
                    f"{self._source} has {example!r}, where {mark!r} may mark decimals or "
                    "thousands: save it without thousands separators, or with four decimals."
                )

    def _observe(self, text: str) -> None:
        for mark in ".,":
            if mark not in text:
                continue
            if mark not in self._example:
                marked = (cell for cell in text.split("\t") if mark in cell and is_number(cell))
                if example := next(marked, None):
                    self._example[mark] = example
            if mark in self._unproven and _DECIMAL[mark].search(text):
                self._unproven.remove(mark)
        in_doubt = not self._example or self._unproven & self._example.keys()
        if in_doubt and not self._saw_whole_number:
            self._saw_whole_number = _WHOLE.search(text) is not None


def read_numbers(cells: Sequence[str], source: str, delimiter: str) -> NDArray[np.float64]:
    """`NumberReader`, for numbers that come all at once."""
    reader = NumberReader(source, delimiter)
    values = reader.read(cells)
    reader.confirm()
    return values


def _floats(column: pa.Array, missing: Iterable[str]) -> NDArray[np.float64]:
    absent = pc.is_in(column, pa.array(list(missing)))
    if absent.true_count:
        column = pc.if_else(absent, "nan", column)
    return column.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)


def _number(cell: str, position: int) -> float:
    if is_number(cell):
        return as_float(cell)
    if is_missing(cell):
        return np.nan
    raise NotANumber(position, cell)
