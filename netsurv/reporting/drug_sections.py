"""The sections of the report on drug response."""

from functools import partial

import pandas as pd
from IPython.display import display

from ..plots.drugs import plot_drug_fold_changes
from ..validation.drugs.result import DrugResponse
from .drug_panel import Panel
from .report import Report
from .wording import HEADINGS

_CLASSES = ["sensitive", "intermediate", "resistant"]
_HEADINGS = HEADINGS | {
    **{name: f"{name.capitalize()} lines" for name in _CLASSES},
    "drug": "Drug",
    "classifier": "Best classifier",
    "accuracy": "Accuracy",
    "guess": "Accuracy of guessing",
    "p_guess": "p, against guessing",
    "draws": "Random signatures",
    "as_good": "Of which as accurate",
    "q": "FDR",
    "predicts": "Beats both",
    "fold_change": "Fold change",
}
# Beyond these a figure stops growing.
_MOST_DRUGS, _MOST_GENES = 40, 100


def show_panel(report: Report, panel: Panel, result: DrugResponse) -> None:
    for line in panel.notes:
        report.note(line)
    display(result.audit)
    report.table(result.table[_CLASSES], "class-sizes", headings=_HEADINGS)
    report.table(panel.classes, "classes", rows=0)


def show_accuracy(report: Report, result: DrugResponse) -> None:
    caption = "Each classifier beside guessing; p is against random signatures."
    size = 6.5, 1.4 + 0.6 * min(len(result.table), _MOST_DRUGS)
    report.plot(result.plot, "accuracy", caption, size)
    report.table(result.accuracy, "accuracy", rows=0)
    report.table(result.predictions, "predictions", rows=0)


def show_tests(report: Report, result: DrugResponse) -> None:
    caption = (
        "Guessing calls every line the larger class. Random signatures are drawn only until "
        "significance is out of reach. Their false discovery rate (FDR) allows for the other drugs."
    )
    headings = _HEADINGS | {"p": "p, against random"}
    report.table(result.table.drop(columns=_CLASSES), "drug-response", caption, headings=headings)


def show_fold_changes(
    report: Report, changes: pd.DataFrame, level: float, tissue: str | None
) -> None:
    drugs, genes = (len(changes.index.unique(name)) for name in ("drug", "gene"))
    size = 3.5 + 0.5 * min(drugs, _MOST_DRUGS), 2 + 0.22 * min(genes, _MOST_GENES)
    caption = f"Fold changes in {tissue or 'all'} lines; a star marks an FDR of at most {level:g}."
    report.plot(partial(plot_drug_fold_changes, changes, level), "fold-changes", caption, size)


def show_gene_tests(report: Report, changes: pd.DataFrame, level: float) -> None:
    fdr = changes["q"]
    report.text(f"{(fdr <= level).sum()} of {fdr.count()} tests have an FDR of at most {level:g}.")
    ranked = changes.sort_values("p").reset_index()
    report.table(ranked, "fold-changes", "Welch's t-tests.", 8, index=False, headings=_HEADINGS)
