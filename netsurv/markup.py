"""HTML for notebooks and reports, in which users' text stays text."""

from html import escape

import numpy as np
import pandas as pd
from pandas.api.typing import NAType


def table_html(table: pd.DataFrame, index: bool = True) -> str:
    """A table with three significant digits, yes and no, and every cell and label escaped."""
    with pd.option_context("display.max_colwidth", None):
        return _readable(table).to_html(index=index, border=0, escape=True)


def table_text(table: pd.DataFrame, *notes: str, index: bool = True) -> str:
    """The same as plain text, with a line for each note."""
    return "\n".join([_readable(table).to_string(index=index), *notes])


def paragraph_html(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    # As objects, or a column of whole numbers with a gap would be mapped as floats.
    return table.astype(object).map(_cell)


def _cell(value: object) -> str:
    match value:
        case bool() | np.bool_():
            return "yes" if value else "no"
        case float() | np.floating() if not np.isnan(value):
            return f"{value:,.0f}" if 999.5 <= abs(float(value)) < 1e6 else f"{value:.3g}"
        case None | float() | np.floating() | NAType():
            return "–"
    return str(value)
