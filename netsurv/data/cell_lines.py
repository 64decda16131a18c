"""Expression in a panel of cell lines, and their names as CellMiner and others spell them."""

import re
from typing import Any

import pandas as pd

from ..errors import InputError, examples
from .audit import Audit, Note, naming
from .expression import checked_expression
from .read_expression import read_expression

_TISSUE = re.compile(r"(BR|CNS|CO|LC|LE|ME|OV|PR|RE)[:._] ?", re.IGNORECASE)
_SYNONYMS = {
    "786O": "7860",
    "A549ATCC": "A549",
    "HL60TB": "HL60",
    "MDAMB231ATCC": "MDAMB231",
    "MDAMB435S": "MDAMB435",
    "NIHOVCAR3": "OVCAR3",
    "U251MG": "U251",
}


def read_cell_lines(
    source: Any, *, genes_in: str = "rows", sheet: str | None = None, transform: str = "auto"
) -> pd.DataFrame:
    """Cell lines x genes on a log scale, checked as a cohort's expression is.

    Lines with no values are dropped; `attrs["notes"]` lists what was done.
    """
    table = read_expression(source, genes_in=genes_in, sheet=sheet)
    empty = table.isna().all(axis=1).to_numpy()
    lines = table.index[~empty].rename("line")
    expression, _, notes = checked_expression(
        table.to_numpy()[~empty], lines, table.columns, transform
    )
    notes += naming("Samples", "dropped for having no values", table.index[empty])
    expression.attrs["notes"] = f"{table.attrs['notes']}\n{Audit(tuple(notes))!r}".strip()
    return expression


def line_keys(lines: pd.Index) -> pd.Index:
    """Names without tissue, case or punctuation: 'BR:HS 578T' and 'Hs578T' are one line."""
    names = lines.astype(str).str.strip()
    # One 'OV.90' among bare names is a line, not a tissue.
    if 2 * sum(_TISSUE.match(name) is not None for name in names) > len(names):
        names = names.str.replace(f"^{_TISSUE.pattern}", "", case=False, regex=True)
    # R puts an X before a leading digit.
    bare = names.str.upper().str.replace(r"^X(?=\d)|[\W_]", "", regex=True)
    keys = pd.Index([_SYNONYMS.get(name, name) for name in bare])
    if keys.has_duplicates:
        twins = examples(map(str, lines[keys.duplicated(keep=False)]))
        raise InputError(f"A cell line is listed twice ({twins}): keep one, or average them.")
    return keys


def line_tissues(lines: pd.Index) -> pd.Index:
    """CellMiner's prefix, such as 'LC' for lung; empty where there is none."""
    matches = (_TISSUE.match(str(line)) for line in lines)
    return pd.Index([match[1].upper() if match else "" for match in matches])


def match_lines(
    expression: pd.DataFrame, by_drug: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, list[Note]]:
    """Both tables on their common lines, in an order that no spelling or row order changes."""
    measured, treated = line_keys(expression.index), line_keys(by_drug.index)
    common = measured.intersection(treated).sort_values()
    if common.empty:
        raise InputError(
            f"No cell line is in both tables: expression has {examples(map(str, expression.index))}"
            f" and activity has {examples(map(str, by_drug.index))}. Rename or transpose one."
        )
    notes = [Note("Samples", "cell lines have both expression and activity", len(common))]
    for lacking, lines in [
        ("activity", expression.index[~measured.isin(common)]),
        ("expression", by_drug.index[~treated.isin(common)]),
    ]:
        notes += naming("Samples", f"left out for having no {lacking}", map(str, lines))
    expression = expression.iloc[measured.get_indexer(common)]
    return expression, by_drug.iloc[treated.get_indexer(common)].set_axis(expression.index), notes
