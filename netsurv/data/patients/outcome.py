"""Follow-up times and event labels, checked and coded as numbers."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from ...errors import InputError, examples
from ..audit import Note, naming
from ..formats.cells import as_float, is_missing, is_number
from .event_words import meaning

EventValue = str | float | Sequence[str | float]

TIME_UNITS = ("days", "weeks", "months", "years")

_DEATHS = frozenset({"dead", "deceased", "died", "death"})
_EVENTS = _DEATHS | {"1", "true", "t", "yes", "y", "event", "dod"}
_EVENTS |= {"dead of disease", "died of disease"}
_CENSORED = frozenset(
    {"0", "false", "f", "no", "n", "alive", "living", "censored", "ned", "awd", "no event"}
    | {"alive with disease", "alive without disease", "no evidence of disease"}
)
_NOT_KNOWN = re.compile(r"unk|unkn?own?|n\.?[adk]\.?|not (known|recorded|stated)|no (data|record)")
_STAND_IN_CODE = re.compile(r"-\d+|9+")


def checked_time_unit(unit: str | None) -> str | None:
    if unit is None:
        return None
    plural = str(unit).strip().lower().removesuffix("s") + "s"
    if plural not in TIME_UNITS:
        raise InputError(f"time_unit is {unit!r}: use one of {', '.join(TIME_UNITS)}.")
    return plural


def coded_outcome(
    survival: pd.DataFrame, event_value: EventValue | None
) -> tuple[pd.DataFrame, list[Note]]:
    """Float times and 0/1 events of the patients who have both, and what was done to get them."""
    time = _times(survival["time"])
    labels = _labels(survival["event"])
    event = coded_events(labels, event_value)
    known = time.notna() & event.notna()
    if not known.any():
        raise InputError("No patient has both a time and an event: check those two columns.")
    if (event == 0).sum() > 1 and time[event == 0].isna().all():
        raise InputError(
            "Only patients with an event have a time: give the others their last follow-up in "
            "the same column."
        )
    if (event == 1).any() and time[event == 1].isna().all():
        raise InputError(
            "No patient with an event has a time: give their time to the event in the same column."
        )
    unlabelled = time.index[time.notna() & event.isna()]
    if len(unlabelled) and event[known].all():
        raise InputError(
            f"Nobody is censored, and patient {examples(unlabelled)} has a time but no event "
            "label: write 0 for those without the event, or leave them out with where."
        )
    notes = _mapping_notes(labels[known], event[known])
    notes += naming("Outcome", "kept with a time of 0", time.index[known & (time == 0)])
    return pd.DataFrame({"time": time[known], "event": event[known].astype(np.int64)}), notes


def coded_events(column: pd.Series, event_value: EventValue | None) -> pd.Series:
    """1 for an event, 0 for censored and NaN where it is not known."""
    labels = _labels(column)
    return labels.map(_event_codes(list(labels.dropna().unique()), event_value)).astype(float)


def distinct_labels(column: pd.Series) -> set[str]:
    return set(_labels(column).dropna())


def plain_label(value: object) -> str:
    """The value as text, in which 1, 1.0 and '1,0' are the same."""
    text = str(value).strip()
    return f"{as_float(text):.15g}" if is_number(text) else text


def _mapping_notes(labels: pd.Series, event: pd.Series) -> list[Note]:
    notes, censored = [], labels[event == 0].value_counts().sort_index()
    for label, count in labels[event == 1].value_counts().sort_index().items():
        notes.append(Note("Outcome", f"had the event, recorded as {label!r}", count))
    for label, count in censored.items():
        notes.append(Note("Outcome", f"censored, recorded as {label!r}", count))
    # The one label beside the event's needs no second look; one among several does.
    doubtful = [
        f"{label!r} ({count:,})"
        for label, count in censored.items()
        if _usual_code(label) != 0 and (len(censored) > 1 or "lost" in label.casefold())
    ]
    if doubtful:
        text = f"patients recorded as {', '.join(doubtful)} count as censored, since event_value"
        notes.append(Note("Caution", f"{text} does not list them"))
    return notes


def _times(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "mMbc":
        raise InputError(f"Times are of type {column.dtype}: give follow-up as plain numbers.")
    cells = column.astype(object)
    missing = cells.isna() | cells.map(lambda cell: isinstance(cell, str) and is_missing(cell))
    time = pd.to_numeric(cells.mask(missing), errors="coerce").astype(np.float64)
    wrong = ~missing & ~(np.isfinite(time) & (time >= 0))
    if wrong.any():
        raise InputError(
            f"Patient {examples(time.index[wrong])} has a time of {examples(cells[wrong])}: "
            "follow-up must be a number, 0 or more; correct it, or drop the patient with where."
        )
    return time


def _labels(column: pd.Series) -> pd.Series:
    return column.astype(object).map(_label).astype(object)


def _label(value: object) -> str | None:
    if pd.isna(value) or is_missing(text := plain_label(value)):
        return None
    return None if _NOT_KNOWN.fullmatch(text.casefold()) else text


def _word(label: str) -> str:
    """The word in a label such as '1:DECEASED' or 'AWD (alive with disease)'."""
    return re.sub(r"^\d\s*:\s*|\s*\(.*\)$", "", label.casefold())


def _usual_code(label: str) -> int | None:
    if _word(label) in _EVENTS | _CENSORED:
        return int(_word(label) in _EVENTS)
    return int(label[0]) if label.startswith(("0:", "1:")) else None


def _event_codes(labels: list[str], event_value: EventValue | None) -> dict[str, int]:
    if event_value is not None:
        return _chosen_codes(labels, event_value)
    _refuse_contradictions(labels)
    codes = {label: code for label in labels if (code := _usual_code(label)) is not None}
    unknown = sorted(set(labels) - set(codes))
    if unknown and all(map(is_number, labels)):
        raise InputError(
            f"Events are coded {examples(sorted(labels), 6)}, not 0 and 1: set event_value to "
            "the code that means the event."
        )
    if unknown:
        raise InputError(
            f"The event label {examples(unknown, 6)} is not known: correct it, or set "
            "event_value to the labels that mean the event."
        )
    return codes


def _refuse_contradictions(labels: list[str]) -> None:
    """Labels such as '0:Dead of cancer', unless every label's words are enough to go by."""
    if all(_word(label) in (_EVENTS | _CENSORED) - {"0", "1"} for label in labels):
        return
    for label in labels:
        if re.match(r"[01]\s*[:(]", label) and meaning(label[1:]) == 1 - int(label[0]):
            raise InputError(
                f"The words of the event label {label!r} contradict its digit, as 1 usually "
                "means the event: set event_value to the code that means the event."
            )


def _chosen_codes(labels: list[str], event_value: EventValue) -> dict[str, int]:
    codes = dict.fromkeys(labels, 0)
    for value in np.ravel(np.array(event_value, dtype=object)):
        wanted = (_label(value) or "").casefold()
        found = [
            label
            for label in labels
            if wanted in (label.casefold(), _word(label), label.partition(":")[0])
        ]
        if not found:
            raise InputError(
                f"event_value is {value!r}, which no patient has: choose from "
                f"{examples(sorted(labels), 6)}."
            )
        codes.update(dict.fromkeys(found, 1))
    deaths = [label for label in labels if _word(label) in _DEATHS]
    if len({codes[label] for label in deaths}) > 1:
        raise InputError(f"{examples(deaths, 6)} all mean death: list them all in event_value.")
    _refuse_slips([label for label in labels if not codes[label]], codes)
    return codes


def _refuse_slips(censored: list[str], codes: dict[str, int]) -> None:
    """Labels that would pass for censored, but look like a typing error or like 'not known'."""
    events = [label for label in codes if codes[label]]
    for label in censored:
        if len(censored) > 1 and _STAND_IN_CODE.fullmatch(label):
            raise InputError(
                f"The event code {label!r} may mean 'not known': leave those cells empty, or "
                "give them the code for censored."
            )
        for event in events:
            if _usual_code(label) is None and _is_misspelt(_word(label), _word(event)):
                raise InputError(
                    f"The event label {label!r} looks like {event!r} misspelt: correct it, or "
                    "list both in event_value."
                )


def _is_misspelt(word: str, right: str) -> bool:
    """Whether one letter is added, lost, changed or moved. Codes such as DOC and DOD are exempt."""
    longer = max(len(word), len(right))
    if longer < 4 or re.findall(r"\d", word) != re.findall(r"\d", right):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, word, right).get_matching_blocks())
    return longer - shared <= 1
