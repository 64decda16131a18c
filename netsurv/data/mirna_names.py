"""The names that old arrays gave to miRNAs, matched to those of a target table."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from ..errors import InputError, examples
from .formats.cells import is_missing
from .formats.files import FilePath
from .formats.tables import read_text_table

Renamings = Mapping[str, Collection[frozenset[str]]]
"""By old name in lower case, the later names in each of its rows."""

_MIRNA = re.compile(r"(?i)([a-z0-9]+-)?(mir|let|lin|lsy)-?[a-z]*-?\d\S*")
_ARM = re.compile(r"-[35]p$")


class Match(NamedTuple):
    """The table's names for one miRNA, or none; and how they were found, or why not."""

    names: tuple[str, ...]
    status: str


def is_mirna(name: str) -> bool:
    return _MIRNA.fullmatch(name) is not None


def read_mirna_names(source: FilePath) -> Renamings:
    """The first column of miRNA names holds the old ones, and any others their later names."""
    frame, file, *_ = read_text_table(source)
    named = [i for i in range(frame.shape[1]) if frame.iloc[:, i].map(is_mirna).any()]
    if len(named) < 2:
        raise InputError(
            f"{file} has the columns {examples(frame.columns, 5)}: a name table needs a "
            "column of old miRNA names, then one or more of current names."
        )
    rows = frame.iloc[:, named].to_numpy().tolist()
    if is_mirna(frame.columns[named[0]]):  # There is no header.
        rows.append(frame.columns[named].tolist())
    renamings: dict[str, set[frozenset[str]]] = {}
    for old, *later in rows:
        names = frozenset(name.casefold() for name in later if not is_missing(name))
        renamings.setdefault(old.casefold(), set()).add(names)
    return renamings


def match_name(name: str, known: Collection[str], renamings: Renamings) -> Match:
    """Find a miRNA among `known` names. Where the name table lists it, that has the last word."""
    key = name.strip().casefold()
    spelling = {other.casefold(): other for other in known}
    if key in renamings:
        later, *rivals = renamings[key]
        if rivals:
            return Match((), "ambiguous: the name table gives it several meanings")
        # miRBase has passed some names on to another sequence.
        is_reused = any(key in row for rows in renamings.values() for row in rows)
        own = later if is_reused else later | {key}
        if found := tuple(sorted(spelling[other] for other in own if other in spelling)):
            return Match(found, "same name" if found == (name,) else "name table")
        return Match((), "no targets in the table" if later else "no current name")
    if key in spelling:
        return Match((spelling[key],), "same name" if spelling[key] == name else "letter case")
    arms = sorted(other for folded, other in spelling.items() if _ARM.sub("", folded) == key)
    if not arms:
        return Match((), "unknown")
    # Even a sole arm is no match: the array may have measured the one that the table lacks.
    return Match((), f"ambiguous: the table has {' and '.join(arms)}; give the arm or a name table")
