"""The record of what was joined, dropped and recoded on the way to a cohort."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import SupportsInt

import pandas as pd

from ..errors import examples
from ..markup import table_html

_FIRST_TOPICS = ("Source", "Caution", "Samples", "Clinical", "Outcome")


@dataclass(frozen=True)
class Note:
    """One fact about the input, with the samples or genes that it concerns."""

    topic: str
    text: str
    count: int | None = None
    names: tuple[str, ...] = ()


def naming(topic: str, text: str, names: Iterable[str]) -> list[Note]:
    """A note that counts and lists `names`, or no note when there are none."""
    listed = tuple(names)
    return [Note(topic, text, len(listed), listed)] if listed else []


def counting(topic: str, text: str, count: SupportsInt) -> list[Note]:
    """A note of the count, or no note when it is 0."""
    return [Note(topic, text, int(count))] if count else []


def drop_rows(
    table: pd.DataFrame, topic: str, reasons: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, list[Note]]:
    """The rows that no reason marks; each of the others is counted under its first reason."""
    kept, notes = pd.Series(True, table.index), []
    for text, marked in reasons.items():
        notes += counting(topic, text, (marked & kept).sum())
        kept &= ~marked
    return table[kept].copy(), notes


@dataclass(frozen=True, repr=False)
class Audit:
    """What was read, joined, dropped and recoded, as notes grouped by topic."""

    notes: tuple[Note, ...]

    @property
    def cautions(self) -> list[str]:
        """What a reader of any result on this cohort must be told."""
        notes = (note for note in self.notes if note.topic == "Caution")
        return [f"{note.count:,} {note.text}" if note.count else note.text for note in notes]

    def to_frame(self) -> pd.DataFrame:
        """One row per note: topic, note, count, and every name, joined by semicolons."""
        rows = [(n.topic, n.text, n.count, "; ".join(n.names)) for n in self._by_topic()]
        table = pd.DataFrame(rows, columns=["topic", "note", "count", "names"])
        return table.astype({"count": "Int64"})

    def __repr__(self) -> str:
        return "\n".join(f"{note.topic}: {_sentence(note)}" for note in self._by_topic())

    def _repr_html_(self) -> str:
        rows = [(note.topic, _sentence(note)) for note in self._by_topic()]
        return table_html(pd.DataFrame(rows, columns=["Topic", "Note"]), index=False)

    def _by_topic(self) -> list[Note]:
        topics = list(dict.fromkeys([*_FIRST_TOPICS, *(note.topic for note in self.notes)]))
        return sorted(self.notes, key=lambda note: topics.index(note.topic))


def _sentence(note: Note) -> str:
    count = "" if note.count is None else f"{note.count:,} "
    names = f" ({examples(note.names, 5)})" if note.names else ""
    return f"{count}{note.text}{names}"
