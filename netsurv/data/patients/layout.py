"""Which side of a matrix holds the samples, and which clinical column names them."""

import pandas as pd

from ...errors import InputError, examples
from ..audit import Note
from ..formats.cells import is_missing
from ..formats.headings import compact
from .barcodes import parse_barcode
from .pairing import heads_patients
from .row_numbers import counts_rows, heads_ids, heads_samples, refuse_row_numbers
from .samples import matching_rows

Matches = dict[str, list[int]]


def by_sample(
    matrix: pd.DataFrame, table: pd.DataFrame, source: str, own: pd.DataFrame | None
) -> tuple[pd.DataFrame, int, Note]:
    """The matrix with samples in rows, and the position of the table's column that names them.

    `own` is the table that came with the matrix; its titles stand in for GEO's sample names.
    """
    in_header, across = _sample_column(table, matrix.columns, source)
    in_rows, down = _sample_column(table, matrix.index, source)
    # Row numbers also match numbered genes, which must not rival samples that are named.
    by_header, by_rows = (counts_rows(table.iloc[:, i]) for i in (in_header, in_rows))
    if by_rows and not by_header and 2 * len(across) > len(matrix.columns):
        down = set()
    if by_header and not by_rows and 2 * len(down) > len(matrix.index):
        across = set()
    fewer, more = sorted((across, down), key=len)
    if not more and own is not None and "title" in own and own["title"].is_unique:
        titles = dict(zip(own.iloc[:, 0], own["title"], strict=True))
        if _sample_column(table, pd.Index(own["title"]), source)[1]:
            return by_sample(matrix.rename(columns=titles), table, source, None)
    if not more:
        raise InputError(
            f"No name in {source} ({examples(table.iloc[:, 0])}) is in the expression file's "
            f"header ({examples(matrix.columns)}) or first column ({examples(matrix.index)}): "
            "use the same sample names in both files."
        )
    # A sample may share its name with a gene (C3), but numbers match by chance in any amount.
    if 2 * len(fewer) >= len(more) or (fewer and all(map(str.isdigit, more))):
        raise InputError(
            f"Both the expression file's header and its first column have names from {source} "
            f"({examples(sorted(fewer))}): rename the samples so that they differ from the genes."
        )
    position = in_header if more is across else in_rows
    refuse_row_numbers(table, position, more, source)
    samples = matrix.columns if more is across else matrix.index
    if "0" not in more and list(samples) == list(map(str, range(len(samples)))):
        raise InputError(
            f"The expression file numbers its samples from 0, as pandas numbers rows, but {source} "
            "has no sample 0: put the samples' names in the expression file."
        )
    column = table.columns[position]
    text = f"genes in {'rows' if more is across else 'columns'}; sample names from " + (
        f"clinical column {column!r}" if column else "an unnamed clinical column"
    )
    return matrix.T if more is across else matrix, position, Note("Source", text)


def _sample_column(table: pd.DataFrame, names: pd.Index, source: str) -> tuple[int, set[str]]:
    """The position of the column that names most of `names` best, and those that it names."""
    found = _matches_by_column(table, names)
    if not found:
        return 0, set()
    most = max(map(len, found.values()))
    if any(heads_samples(table.columns[i]) and 2 * len(found[i]) > most for i in found):
        found = {i: found[i] for i in found if not counts_rows(table.iloc[:, i])}

    def merit(position: int) -> tuple[bool, bool, int]:
        # A patient's column reaches more samples, but gives them one another's rows.
        matches = found[position]
        return 2 * len(matches) > most, not heads_patients(table.columns[position]), len(matches)

    best = max(found, key=merit)
    for rival, theirs in found.items():
        agree = all(set(rows) & set(theirs.get(name, ())) for name, rows in found[best].items())
        if merit(rival) == merit(best) and not agree and not all(map(parse_barcode, theirs)):
            raise InputError(
                f"Columns {examples(table.columns[[best, rival]])} of {source} could each hold "
                "the sample names: remove the one that does not."
            )
    return best, set(found[best])


def _matches_by_column(table: pd.DataFrame, names: pd.Index) -> dict[int, Matches]:
    found = {}
    known, barcodes = set(names), set(filter(parse_barcode, names))
    first_named = int(table.columns[0] == "")
    for position, (column, cells) in enumerate(table.items()):
        holds_names = heads_ids(column)
        if position <= first_named or holds_names or compact(column) == "title":
            matches = matching_rows(known, cells)
        else:  # Ages and grades would match numbered samples by chance.
            words = {cell for cell in known.intersection(cells) if any(map(str.isalpha, cell))}
            wanted = {word for word in words if not is_missing(word)} | barcodes
            matches = matching_rows(wanted, cells) if wanted else {}
        # Unlike names, a column of grades or sites repeats its values.
        if matches and (position == 0 or holds_names or 2 * cells.nunique() > len(cells)):
            found[position] = matches
    if first_named and len(found) > 1 and table.iloc[:, 0].str.isdigit().all():
        found.pop(0, None)  # row numbers
    return found
