"""Threshold cycles (Ct) from RT-PCR: plain tables and the exports of Applied Biosystems' SDS."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from ..errors import InputError, examples
from ..markup import paragraph_html
from .audit import Audit, Note, counting, drop_rows, naming
from .expression import are_totals
from .formats.cells import NotANumber, is_number, read_numbers
from .formats.delimited import Row, Table, frame_table, open_table
from .formats.files import FilePath
from .formats.headings import compact
from .formats.tables import columns_by_role

MAX_CT_BYTES = 20_000_000
_DISCORDANT = 1.0  # cycles between replicate wells: a factor of two
_HEADER_WITHIN = 60
# Each field's headings, the most specific first.
_HEADINGS = {
    "sample": ("samplename", "sample", "sampleid", "patient", "patientid"),
    "gene": ("detector", "detectorname", "targetname", "target", "gene", "genename", "assay"),
    "ct": ("ct", "cт", "cq", "cp", "crt", "ctvalue", "cqvalue"),
    "plate": ("plate", "plateid"),
    "task": ("task", "content"),
    "flag": ("flag",),
    "omit": ("omit", "omitted"),
}
_SDS_COLUMNS = {"plate": 1, "flag": 3, "sample": 4, "gene": 5, "task": 6, "ct": 7, "omit": 15}
_SDS_ROW = re.compile(r"\d+\t[^\t]*\t *[A-P]\d+ *\t *(passed|flagged|failed) *\t", re.IGNORECASE)
_UNDETECTED = re.compile(r"undet(ermined|ected|\.)?|no ?(ct|cq|amp)|n\.?d\.?", re.IGNORECASE)
_GENES_IN_ROWS = {*_HEADINGS["gene"], "genes", "symbol", "genesymbol", "geneid"}


@dataclass(frozen=True, eq=False, repr=False)
class CtTable:
    """`ct` is samples x genes: the mean of the detected wells, or NaN where there is none.

    `housekeeping` holds the genes that the files mark as endogenous controls.
    """

    ct: pd.DataFrame
    housekeeping: tuple[str, ...]
    audit: Audit

    def __repr__(self) -> str:
        return f"CtTable({len(self.ct):,} samples, {self.ct.shape[1]:,} genes)"

    def _repr_html_(self) -> str:
        size = f"Ct values of {self.ct.shape[1]:,} genes in {len(self.ct):,} samples."
        return paragraph_html(size) + self.audit._repr_html_()


def read_ct(
    source: FilePath | Sequence[FilePath] | pd.DataFrame,
    *,
    max_ct: float = 40,
    drop_flagged: bool = False,
) -> CtTable:
    """Read one table or several: samples x genes, a row for each well, or an SDS export.

    `Undetermined` and a Ct of `max_ct` or more are not detected, and become missing. Omitted,
    failed and no-template wells are dropped, and flagged ones too with `drop_flagged`.
    """
    if isinstance(source, pd.DataFrame):
        parts = [_wells(frame_table("The Ct table", source, MAX_CT_BYTES))]
    else:
        parts = []
        for path in [source] if isinstance(source, str | PathLike) else source:
            with open_table(path, MAX_CT_BYTES) as table:
                parts.append(_wells(table))
    if not parts:
        raise InputError("No Ct table was given: name at least one file.")
    every_well = pd.concat(parts, ignore_index=True)
    wells, notes = _usable(every_well, drop_flagged)
    if wells.empty:
        reasons = "; ".join(note.text for note in notes[1:])
        raise InputError(f"No well is left ({reasons}): check the table.")
    _refuse_respellings(wells)
    wells, renaming = _told_apart(wells, every_well)
    wells["ct"] = wells["ct"].where(wells["ct"] < max_ct)
    if wells["ct"].isna().all():
        raise InputError(f"No well has a Ct below max_ct, {max_ct}: check that these are cycles.")
    replicates = wells.groupby(["sample", "gene"], sort=False)["ct"]
    ct = replicates.mean().unstack().loc[wells["sample"].unique(), wells["gene"].unique()]
    spread = replicates.max() - replicates.min()
    discordant = (f"{gene} in {sample}" for sample, gene in spread.index[spread > _DISCORDANT])
    notes += counting("Wells", "not detected, so left out of the means", wells["ct"].isna().sum())
    notes += naming("Caution", "sets of replicate wells differ by more than a cycle", discordant)
    controls = wells["gene"][wells["task"].str.startswith("endogenous")].unique()
    return CtTable(ct, tuple(controls), Audit((*notes, *renaming)))


def _wells(table: Table) -> pd.DataFrame:
    """A row for each well, with every field of `_HEADINGS`, its file and its line."""
    rows = [table.first._replace(text="\t".join(table.header)), *table.rest]
    wells = _listed_wells(rows)
    if wells is None:
        wells = _matrix_wells(table, rows[1:])
    wells = wells.reindex(columns=[*_HEADINGS, "line"], fill_value="").assign(file=table.name)
    wells = wells[(wells[["sample", "gene", "ct"]] != "").any(axis=1)]
    if wells.empty:
        raise InputError(f"{table.name} holds no Ct values: it needs samples, genes and cycles.")
    cells = ["" if _UNDETECTED.fullmatch(cell) else cell for cell in wells["ct"]]
    try:
        ct = read_numbers(cells, table.name, table.delimiter)
    except NotANumber as error:
        raise InputError(
            f"{table.name}, line {wells['line'].iloc[error.position]}, has {error.cell!r} for a "
            "Ct: write a number or Undetermined, or head the columns Sample, Gene and Ct."
        ) from None
    if len(wrong := wells[ct <= 0]):
        raise InputError(
            f"{table.name}, line {wrong['line'].iloc[0]}, has a Ct of {wrong['ct'].iloc[0]}: "
            "give raw cycles, not differences, and Undetermined where nothing was detected."
        )
    words = {field: wells[field].str.casefold() for field in ("task", "flag", "omit")}
    return wells.assign(ct=ct, **words)


def _listed_wells(rows: list[Row]) -> pd.DataFrame | None:
    for start, row in enumerate(rows[:_HEADER_WITHIN]):
        if _SDS_ROW.match(row.text):
            return _fields(rows[start:], _SDS_COLUMNS)
        columns = columns_by_role(row.cells, _HEADINGS)
        if {"sample", "gene", "ct"} <= columns.keys():
            return _fields([r for r in rows[start:] if r.text != row.text], columns)
    return None


def _fields(rows: list[Row], columns: dict[str, int]) -> pd.DataFrame:
    cells = pd.DataFrame([[cell.strip() for cell in row.cells] for row in rows], dtype=object)
    picked = cells.reindex(columns=list(columns.values()), fill_value="")
    named = picked.where(picked.notna(), "").set_axis(list(columns), axis=1)
    return named.assign(line=[row.line for row in rows])


def _matrix_wells(table: Table, rows: list[Row]) -> pd.DataFrame:
    corner, *names = table.header
    if any("." in name and is_number(name) for name in names):
        raise InputError(f"{table.name} has numbers in its first row: add a header of names.")
    wells = [
        (cells[0].strip(), name, cell.strip(), row.line)
        for row in rows
        for cells in [table.fitted(row, len(names) + 1)]
        for name, cell in zip(names, cells[1:], strict=True)
        if name or cell.strip()
    ]
    axes = ["gene", "sample"] if compact(corner) in _GENES_IN_ROWS else ["sample", "gene"]
    return pd.DataFrame(wells, columns=[*axes, "ct", "line"])


def _usable(wells: pd.DataFrame, drop_flagged: bool) -> tuple[pd.DataFrame, list[Note]]:
    reasons = {
        "for lack of a sample or a gene": (wells["sample"] == "") | (wells["gene"] == ""),
        "as a spreadsheet's summary": are_totals(wells["sample"]) | are_totals(wells["gene"]),
        "as no-template controls": (wells["task"] == "ntc") | (wells["sample"] == "NTC"),
        "as omitted or failed": wells["omit"].isin(["true", "yes", "1"])
        | (wells["flag"] == "failed"),
        "as flagged": (wells["flag"] == "flagged") & drop_flagged,
    }
    kept, notes = drop_rows(wells, "Wells", {f"dropped {r}": reasons[r] for r in reasons})
    doubtful = ((kept["flag"] == "flagged") & kept["ct"].notna()).sum()
    notes += counting("Caution", "flagged wells are used; drop_flagged leaves them out", doubtful)
    return kept, [Note("Wells", "read", len(wells)), *notes]


def _refuse_respellings(wells: pd.DataFrame) -> None:
    for field in ("sample", "gene"):
        names = wells[field].drop_duplicates()
        plain = names.str.normalize("NFKC").str.casefold().str.rstrip(".")
        if len(repeated := plain[plain.duplicated()]):
            alike = examples(names[plain == repeated.iloc[0]])
            raise InputError(f"The {field}s {alike} look like one name: spell it one way.")


def _told_apart(wells: pd.DataFrame, every_well: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Instruments reuse names such as Sample01 on every plate, and those are no replicates."""
    keys = ["sample", "file", "plate"]
    panels = wells.groupby(keys)["gene"].agg(frozenset)
    # Dropped wells must not make two copies of one card look like different panels.
    laid_out = every_well.groupby(keys)["gene"].agg(frozenset).rename("laid_out")
    both = panels.to_frame().join(laid_out).reset_index()
    alike = both.duplicated(["sample", "gene"]) | both.duplicated(["sample", "laid_out"])
    repeated = both["sample"][alike].unique()
    if not len(repeated):
        return wells, []
    stems = {file: file.removesuffix(".gz").rsplit(".", 1)[0] for file in both["file"]}
    if len(set(stems.values())) < len(panels):
        raise InputError(
            f"Sample {examples(repeated)} has the same genes on several plates: give different "
            "samples different names, or list replicates in one table without a Plate column."
        )
    text = "samples are named after their files, which repeat one name"
    return wells.assign(sample=wells["file"].map(stems)), naming("Samples", text, stems.values())
