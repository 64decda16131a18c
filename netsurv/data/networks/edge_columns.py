"""Which columns of an edge list hold the genes and the weights, judged from its first rows."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ...errors import InputError, examples
from ..formats.cells import are_measurements, is_number, is_text
from ..formats.headings import compact
from ..gene_map import is_identifier
from .edges import weight_heading

Cells = Sequence[str]

_GENE_WORD = (
    "source|target|from|to|gene|node|protein|symbol|interactor|participant|partner|regulator|tf"
    "|bait|prey|vertex|item|id|name|official|preferred|entrez|ensembl|string|hgnc|mirna"
)
_GENE_HEADING = re.compile(f"({_GENE_WORD})+([ab12xy]({_GENE_WORD})*)?|(v|x|var|col|column)[12]")
_ENDS = [
    (re.compile("source|from|bait|regulator|tf"), re.compile("target|to|prey")),
    (re.compile("1"), re.compile("2")),
    (re.compile("a$"), re.compile("b$")),
]
_NO_WEIGHT = re.compile("dist(ance)?|rank|year|index|.*ids?|pubmed|tax.*|eval(ue)?")
_ADJUSTED = "adj(ust(ed)?)?|corrected|raw|nom(inal)?|perm|emp(irical)?|bh|by"
_SIGNIFICANCE = re.compile(
    f"({_ADJUSTED})*[pq](v|val(ue)?s?)?({_ADJUSTED})*|.*(fdr|fwer|bonf).*|adj(usted)?|bh|holm|sidak"
    "|benjamini|sig(nif(icance)?)?"
)
_HEADING_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TRRUST_MODES = {"Activation", "Repression", "Unknown"}
_KIND = re.compile("(edge|interaction)?type|interaction|relation(ship)?|kind|evidence")
# Symbols are capitals, but for the "orf" of C1orf112.
_WORDY = re.compile(r"\s|(?!orf|rf)[a-z]{2}")


class EdgeColumns(NamedTuple):
    has_header: bool
    genes: tuple[int, int]
    weight: int | None


def head_genes(cells: Cells) -> bool:
    """Whether these are all usual headings for columns of genes. ID1 and ID2 are genes."""
    return all(
        _GENE_HEADING.fullmatch(compact(cell)) and cell not in ("ID1", "ID2") for cell in cells
    )


def edge_columns(name: str, top: Cells, columns: Sequence[Cells]) -> EdgeColumns:
    """`top` is the first row, and `columns` hold the cells of some rows below it."""
    if len(top) == 4 and {top[2], *columns[2]} <= _TRRUST_MODES:  # The fourth holds PubMed ids.
        return EdgeColumns(False, (0, 1), None)
    has_header = _is_header(top, columns)
    if not has_header:
        columns = [[cell, *column] for cell, column in zip(top, columns, strict=True)]
    # R and pandas write row numbers under no heading.
    used = [i for i, cell in enumerate(top) if cell or (i and any(columns[i]))]
    headings = top if has_header else [""] * len(top)
    genes = _headed_pair(headings) or _evident_pair(name, headings, columns, used)
    if any(are_measurements(columns[i]) for i in genes):
        raise InputError(
            f"{name} has weights where genes are expected: order its columns as gene, gene, weight."
        )
    others = [i for i in used if i not in genes]
    return EdgeColumns(has_header, genes, _weight(name, headings, columns, genes, others))


def _is_header(top: Cells, columns: Sequence[Cells]) -> bool:
    if top[0].startswith("#") or not top[0] or head_genes(top[:2]) or _headed_pair(top):
        return True
    names = [*columns[0], *columns[1]]
    if list(top) == [str(i) for i in range(len(top))]:  # pandas' default headings
        return any(map(is_text, names)) or "0" not in names
    if any(is_text(cell) and cell in names for cell in top[:2]) or all(map(is_identifier, top[:2])):
        return weight_heading(top) is not None
    for position, (cell, column) in enumerate(zip(top, columns, strict=True)):
        if is_text(cell) and _numeric(column) and (position > 1 or are_measurements(column)):
            return True
    if not names:
        return False
    if all(map(is_identifier, names)):
        return not any(map(is_identifier, top[:2]))
    return all(map(_WORDY.search, top[:2])) and not any(map(_WORDY.search, names))


def _headed_pair(headings: Cells) -> tuple[int, int] | None:
    """Two headings that differ only in the end they name; symbols are preferred to ids."""
    names = {i: compact(cell) for i, cell in enumerate(headings) if head_genes([cell])}
    pairs = []
    for start, end in _ENDS:
        ends = {end.sub("", name): i for i, name in names.items() if end.search(name)}
        stems = {start.sub("", name): i for i, name in names.items() if start.search(name)}
        pairs += [(i, ends[stem]) for stem, i in stems.items() if ends.get(stem, i) != i]
    return min(
        pairs,
        key=lambda pair: (not re.search("symbol|name", names[pair[0]]), pair),
        default=None,
    )


def _evident_pair(
    name: str, headings: Cells, columns: Sequence[Cells], used: list[int]
) -> tuple[int, int]:
    free = [
        i
        for i in used
        if weight_heading([headings[i]]) is None and not _KIND.fullmatch(compact(headings[i]))
    ]
    if len(free) < 2:
        raise InputError(f"{name} needs two columns of genes: an edge list has one pair a row.")
    named = [i for i in free if head_genes([headings[i]])]
    text = [i for i in free if any(map(is_text, columns[i]))]
    for found in (named, text, free):
        if len(found) == 2:
            return found[0], found[1]
    first, second, third = free[:3]
    if (first in text) == (second in text) and _numeric(columns[third]):
        return first, second
    raise InputError(
        f"{name} does not show which two columns hold the genes: head them source and target. "
        "The name of a SIF file must end in .sif, and a matrix needs the same genes on both sides."
    )


def _weight(
    name: str, headings: Cells, columns: Sequence[Cells], genes: tuple[int, int], others: list[int]
) -> int | None:
    if "biogridinteractionid" in map(compact, headings):
        return None  # Its few scores are each on their own publication's scale.
    if (named := weight_heading([headings[i] for i in others])) is not None:
        return others[named]
    numeric = [i for i in others if _numeric(columns[i]) and _may_head_weights(headings[i])]
    if not numeric:
        return None
    # HumanBase's full networks give the probability twice; the first sets known edges to 1.
    is_humanbase = (
        numeric == [2, 3]
        and not any(headings)
        and all(cell.isdigit() for i in genes for cell in columns[i])
        and are_measurements(columns[3])
    )
    if is_humanbase or (len(numeric) == 1 and numeric[0] > max(genes)):
        return numeric[0]
    listed = examples(headings[i] or f"column {i + 1}" for i in numeric)
    raise InputError(
        f"{name} has {len(headings)} columns, and the weights could be in {listed}: head the "
        "right one weight and the genes source and target, or remove the other numbers."
    )


def _may_head_weights(heading: str) -> bool:
    """Not ids, nor p-values, which are smallest for the best edges unless they are logarithms."""
    plain = compact(heading)
    words = [plain, *map(str.lower, _HEADING_WORD.findall(heading))]
    is_p_value = "log" not in plain and any(map(_SIGNIFICANCE.fullmatch, words))
    return not (is_p_value or _NO_WEIGHT.fullmatch(plain))


def _numeric(column: Cells) -> bool:
    return sum(map(is_number, column)) >= max(1, sum(map(is_text, column)))
