"""What the usual names of clinical columns mean: times, events, dates and units."""

import re

import pandas as pd

from ..formats.cells import is_missing, is_number
from ..formats.headings import compact
from ..formats.tables import column_position
from .barcodes import parse_barcode
from .outcome import TIME_UNITS

OVERALL, UNSTATED = "overall survival", "unstated"
_ENDPOINTS = {
    OVERALL: "os|overallsurvival|overall|lastcontactordeath|deathorlast(?:contact|followup)",
    UNSTATED: "survival|surv|followup|fu|",
    "disease-free survival": "dfs|dfi|dsfree|diseasefree(?:survival)?",
    "relapse-free survival": "rfs|(?:relapse|recurr(?:ence)?)(?:free(?:survival)?)?",
    "progression-free survival": "pfs|pfi|progression(?:free(?:survival)?)?",
    "disease-specific survival": "dss|diseasespecific(?:survival)?",
    "metastasis-free survival": "dmfs|mfs|tdm|metastasis",
    "event-free survival": "efs",
}
_UNITS = {"days": "days?", "weeks": "weeks?", "months": "months?|mos?|mths", "years": "years?|yrs?"}
_UNIT = "|".join(_UNITS.values())
_TIME = "(?:t|time|(?:time|{unit})to)?(?:{endpoint})(?:time|duration|toevent)*(?:in)?(?:{unit})?"
_EVENT = "(?:e|event|status)?(?:{endpoint})(?:status|stat|event|ind|indicator)*"
_DEATH = re.compile("vitalstatus|(?:event|is)?(?:death|dead|died|deceased)(?:status|event)?")
_NOT_THE_EVENT = re.compile("cens|alive|living|survived")
_LAST_SEEN = "last(?:followup|fu|contact|knownalive|seen|visit)"
DEATH_TIME = re.compile(f"(?:{_UNIT})todeath|death(?:{_UNIT})to")
CONTACT_TIME = re.compile(f"(?:{_UNIT})to{_LAST_SEEN}|{_LAST_SEEN}(?:{_UNIT})to")
FOLLOW_UP = re.compile("followup|fu")
_DATED = "date(?:of)?(?:{0})|(?:{0})(?:date|dt)"
START_DATE = re.compile(
    _DATED.format("diagnosis|dx|surgery|operation|enroll?ment|randomi[sz]ation|entry|start")
)
DEATH_DATE = re.compile(_DATED.format("death"))
CONTACT_DATE = re.compile(
    _DATED.format(f"{_LAST_SEEN}(?:ordeath)?|followup|end") + f"|{_LAST_SEEN}"
)
_TCGA_DAYS = re.compile(r"(OS|DSS|DFI|PFI|RFS)\.time|_OS|_RFS|_TIME_TO_EVENT")
_CHOICE = r"(?:y|n|yes|no|t|f|true|false|\d|dead|alive)"
_BESIDE_NAME = re.compile(
    r"[(\[][^)\]]*([=:]|yy|\b0\b.*\b1\b|\b1\b.*\b0\b)[^)\]]*[)\]]"
    rf"|(?<=[\W_])({_CHOICE} ?/ ?{_CHOICE}|yn)\W*$"
    r"|^(demographic|diagnoses)\.|\.(demographic|diagnoses)$",
    re.IGNORECASE,
)
OF_DEATH = (OVERALL, UNSTATED, "death")


def plain_name(column: str) -> str:
    """A name without its key, as in 'status (1=dead)', or what GDC and GEO put beside it."""
    return compact(_BESIDE_NAME.sub("", column)).removesuffix("ch1")


def columns_like(table: pd.DataFrame, usual: re.Pattern[str]) -> list[str]:
    """The columns with such a name, the best filled first."""
    filled = {
        column: sum(not is_missing(cell) for cell in cells)
        for column, cells in table.items()
        if usual.fullmatch(plain_name(column))
    }
    return sorted(filled, key=lambda column: -filled[column])


def may_mark_survivors(column: str, cells: pd.Series) -> bool:
    """Whether 1 or 'yes' in this column could mean that the event did not happen."""
    flags = cells.str.casefold().isin(["true", "t", "yes", "y"]) | cells.map(is_number)
    return bool(_NOT_THE_EVENT.search(compact(column)) and flags.any())


def outcome_candidates(table: pd.DataFrame) -> tuple[dict[str, str], dict[str, str]]:
    """The columns named like times and those named like events, each with its endpoint."""
    times, events = {}, {}
    for column, cells in table.items():
        name = plain_name(column)
        if _DEATH.fullmatch(name):
            events[column] = "death"
        for meaning, endpoint in _ENDPOINTS.items() if len(name) > 1 else ():
            is_time = bool(re.fullmatch(_TIME.format(endpoint=endpoint, unit=_UNIT), name))
            is_event = bool(re.fullmatch(_EVENT.format(endpoint=endpoint), name))
            if is_time and is_event:  # 'OS' is the event at Xena, and the time elsewhere.
                distinct = {cell for cell in cells if not is_missing(cell)}
                is_time = sum(map(is_number, distinct)) > 2
                # METABRIC's 'overall_survival' is 1 for the living.
                is_event = not is_time and "surv" not in name
            if is_time and not re.fullmatch("years?", name):  # a calendar year, as often as not
                times[column] = meaning
            if is_event:
                events[column] = meaning
    return times, events


def named_column(table: pd.DataFrame, source: str, role: str, name: str | None) -> str | None:
    """The column that the setting `role` names, whatever its case and punctuation."""
    if name is None:
        return None
    headings: list[str] = list(table.columns)
    return headings[column_position(headings, str(name), source, f"set {role} to one of")]


def unit_in_name(column: str) -> str | None:
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())
    named = [
        unit
        for unit, spelling in _UNITS.items()
        if any(re.fullmatch(f"{spelling}|.*{unit}", word) for word in words)
    ]
    return named[0] if len(named) == 1 else None


def known_unit(table: pd.DataFrame, time: str) -> str | None:
    """The unit in a column beside it, as at Xena; or days, in TCGA's standard columns."""
    for column, cells in table.items():
        if compact(column) in (f"{compact(time)}unit", f"{compact(time).removesuffix('time')}unit"):
            stated = {cell.casefold() for cell in cells if not is_missing(cell)}
            return stated.pop() if len(stated) == 1 and stated <= set(TIME_UNITS) else None
    if _TCGA_DAYS.fullmatch(time) and any(map(parse_barcode, table.iloc[0])):
        # Unless someone has converted them: no follow-up lasts 500 months.
        return "days" if pd.to_numeric(table[time], errors="coerce").max() > 500 else None
    return None
