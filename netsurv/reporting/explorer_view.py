"""What the explorer shows for one setting of its controls. There are no widgets here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..data.training import training_data
from ..errors import InputError
from ..models.cutoff import choose_cutoff
from ..pathways.graph import pathway_graph
from ..plots.genes import plot_genes
from ..plots.pathways import plot_pathway_graph
from ..plots.style import axis_label, literal
from ..plots.survival import plot_kaplan_meier
from ..solvers.compiled import Array
from ..verdict import format_p
from .explorer_path import FoldFit, PenaltyPath
from .explorer_report import ExploredCohort
from .wording import cautions_of

_BARS, _GRAPH_GENES = 20, 50


@dataclass(frozen=True)
class Choice:
    """`penalty` multiplies each fold's tuned one. With no `percentile`, folds learn the cut-off."""

    cohort: str
    model: str
    penalty: float = 1.0
    percentile: int | None = None
    gene: str | None = None
    pathway: str | None = None


@dataclass(frozen=True)
class View:
    cohorts: Mapping[str, ExploredCohort]
    choice: Choice

    @classmethod
    def opening(cls, cohorts: Mapping[str, ExploredCohort], title: str | None = None) -> View:
        """The report's own setting, for its best model."""
        title = title or next(iter(cohorts))
        return cls(cohorts, Choice(title, cohorts[title].best))

    def moved(self, **changes: Any) -> View:
        return View(self.cohorts, replace(self.choice, **changes))

    @property
    def explored(self) -> ExploredCohort:
        return self.cohorts[self.choice.cohort]

    @property
    def path(self) -> PenaltyPath:
        return self.explored.paths[self.choice.model]

    def picked(self) -> list[Any]:
        """The gene that was picked, or the measured genes of the pathway."""
        genes, gene = self.explored.cohort.expression.columns, self.choice.gene
        if gene is not None:
            if gene not in genes:
                raise InputError(f"The report has no gene {gene!r}; pick one from the list.")
            return [gene]
        if self.choice.pathway is None:
            return []
        return list(genes[genes.isin(self.explored.gene_sets[self.choice.pathway])])

    def pathways(self) -> list[str]:
        """First those that hold most of the tuned model's genes."""
        chosen = set(self.path.genes(1.0).index)
        sets = self.explored.gene_sets
        return sorted(sets, key=lambda name: -len(chosen & sets[name]))

    def groups(self) -> pd.Series:
        """Each patient as "high" or "low", by the score and the cut-off of the other folds."""
        cohort, percentile = self.explored.cohort, self.choice.percentile
        picked = cohort.expression[self.picked()]
        if self.choice.gene is not None:
            values = picked.iloc[:, 0].dropna()
            return _labels(values > values.quantile((percentile or 50) / 100))
        _, outcome = training_data(picked, cohort.survival)
        high = pd.Series(False, picked.index)
        for fold, fit in enumerate(self.path.fits[self.choice.penalty]):
            training = self.path.fold_of != fold
            scores = fit.scores if self.choice.pathway is None else _share(fit, picked, training)
            if percentile is None:
                cutoff = choose_cutoff(scores[training], outcome.take(training))
            else:
                cutoff = float(np.percentile(scores[training], percentile))
            high[~training] = scores[~training] > cutoff
        return _labels(high)

    def genes(self) -> pd.DataFrame:
        """The model's genes, those picked first. A picked gene is listed even if never chosen."""
        table, picked = self.path.genes(self.choice.penalty), self.picked()
        if (gene := self.choice.gene) is not None and gene not in table.index:
            fits = self.path.fits[self.choice.penalty]
            coef = np.mean([fit.standardised_coef.get(gene, 0.0) for fit in fits])
            table = table.reindex([gene, *table.index], fill_value=0)
            table["coef"] = [coef, *table["coef"].iloc[1:]]
        return table.iloc[np.argsort(~table.index.isin(picked), kind="stable")]

    def verdict(self) -> list[str]:
        """What the report tested, which no control but the cohort changes."""
        explored = self.explored
        p_values = ", ".join(f"{name} {format_p(p)}" for name, p in explored.p_values.items())
        return [
            f"{self.choice.cohort}, as tested: {explored.verdict}",
            f"Permutation p-values, allowing for all models tried: {p_values}. "
            "They hold for the tuned penalty and the learned cut-off only.",
            *cautions_of(explored.cohort),
        ]

    def caption(self) -> str:
        choice, kind = self.choice, self.explored.set_kind
        fits = self.path.fits[choice.penalty]
        sizes = ", ".join(str(len(fit.selected)) for fit in fits)
        text = f"{choice.model} chooses {sizes} genes in its folds. "
        if any(len(fit.coef) > len(fit.selected) for fit in fits):
            text += "Its score also uses the genes that it does not choose. "
        if choice.gene is not None:
            text += (
                f"The curves split the patients at percentile {choice.percentile or 50} of "
                f"{choice.gene}'s expression. No patient is held out, so a gene that the models "
                "chose looks better here than it will in new patients. "
            )
        else:
            part = "" if choice.pathway is None else f"the {kind}'s part of the score of "
            text += (
                f"Each patient is labelled by {part}a model that never saw them; "
                "where that score uses no gene, all count as low risk. "
            )
        text += "Bars are means over the folds, with the number that chose the gene in brackets. "
        text += f"The graph joins genes that share a {kind}."
        if self.explored.gene_sets.are_modules:
            text += " No gene sets were named, so the network's own modules stand in for pathways."
        return text

    def draw_curves(self, ax: Axes) -> Axes:
        cohort, choice = self.explored.cohort, self.choice
        plot_kaplan_meier(cohort.survival, self.groups(), cohort.time_unit, ax)
        ax.set_ylabel(axis_label(self.explored.outcome))
        if choice.gene is not None:
            for label in ax.legend(frameon=False, fontsize="small").get_texts():
                label.set_text(label.get_text().replace("risk", "expression"))
        return _titled(ax, choice.gene or choice.pathway or f"{choice.model}, held-out patients")

    def draw_coefficients(self, ax: Axes) -> Axes:
        genes, picked = self.genes(), set(self.picked())
        plot_genes(genes, ax, _BARS)
        for gene, label in zip(genes.index, ax.get_yticklabels(), strict=False):
            label.set_fontweight("bold" if gene in picked else "normal")
        return _titled(ax, "coefficients")

    def draw_graph(self, ax: Axes) -> Axes:
        explored, choice = self.explored, self.choice
        genes = list(self.genes().index[:_GRAPH_GENES])
        graph = pathway_graph(genes, explored.gene_sets, explored.gene_scores)
        plot_pathway_graph(graph, ax, highlight=choice.gene or choice.pathway)
        scope = f" of the first {_GRAPH_GENES} genes" if len(genes) == _GRAPH_GENES else ""
        return _titled(ax, f"{explored.set_kind}s{scope}")


class Panel(NamedTuple):
    """`essentials` drops from a view what the picture does not depend on."""

    draw: Callable[[View, Axes], Axes]
    essentials: Callable[[View], View]


def _for_curves(view: View) -> View:
    return view if view.choice.gene is None else view.moved(model=view.explored.best, penalty=1.0)


def _for_genes(view: View) -> View:
    return view.moved(percentile=None)


PANELS = {
    "curves": Panel(View.draw_curves, _for_curves),
    "coefficients": Panel(View.draw_coefficients, _for_genes),
    "graph": Panel(View.draw_graph, _for_genes),
}


def _share(fit: FoldFit, expression: pd.DataFrame, training: Array) -> Array:
    """The part of the score that comes from these genes; a missing value is the training mean."""
    used = expression[expression.columns.intersection(fit.coef.index)]
    centred = (used - used[training].mean()).fillna(0.0)
    return centred.to_numpy(float) @ fit.coef[used.columns].to_numpy()


def _labels(high: pd.Series) -> pd.Series:
    return high.map({True: "high", False: "low"})


def _titled(ax: Axes, subject: str) -> Axes:
    # In the picture itself, so that a copy of it keeps the warning.
    ax.set_title(f"Exploratory: {literal(subject, 36)}", fontsize="medium", y=1)
    return ax
