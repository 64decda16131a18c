"""The sections of the report on pairs."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import norm

from ..discovery.pairs import rank_triples
from ..models.cutoff import median_cutoff
from ..plots.pairs import plot_partners
from ..plots.permutation import plot_permutations
from ..plots.survival import plot_kaplan_meier
from ..solvers.design import linear_scores
from ..validation.groups import hazard_ratio
from ..verdict import LEVEL, format_p
from .curves import show_curves
from .pair_answer import PairStudy, both_matter, fitted, set_name, terms
from .report import Draw, Report

_SHORTLIST = 6  # as in the paper
_ROWS, _RUNNERS_UP, _SAVED_ROWS = 10, 5, 10_000
_Z_LEVEL = norm.isf(LEVEL / 2)
_HEADINGS = {
    "gene": "Feature",
    "genes": "Features",
    "gene_a": "A",
    "gene_b": "B",
    "gene_c": "C",
    "z_logrank": "Log-rank z",
    "p_logrank": "Log-rank p",
    "p_adjusted": "Adjusted p",
    "p_partner": "Partner p",
    "p_max": "Largest p",
    "hazard_ratio": "HR",
    "z_alone": "z alone",
    "z_weakest": "Weakest |z|",
    **{f"{name}_{letter}": f"{name} {letter.upper()}" for name in "zp" for letter in "abc"},
    **{name: name.capitalize() for name in ("coef", "kept", "partner", "permutations")},
}
_VERDICT = ["p_logrank", "hazard_ratio", "kept"]


def show_singles(report: Report, study: PairStudy, curves: int) -> None:
    columns = ["gene", "coef", "z", "p", "z_logrank", *_VERDICT, "p_adjusted"]
    _show_scan(report, study, study.singles, "singles", columns, curves)


def show_pairs(report: Report, study: PairStudy, curves: int) -> None:
    columns = ["gene_a", "gene_b", "z_a", "z_b", "p_a", "p_b", *_VERDICT]
    columns += ["p_adjusted", "p_partner"]
    _show_scan(report, study, study.pairs, "pairs", columns, curves)


def needing_partners(pairs: pd.DataFrame) -> pd.DataFrame:
    """Features that are not significant alone but are in their strongest pair, best pair first."""
    pairs = fitted(pairs)
    sides = [
        pairs[["score", "p_adjusted", "p_partner", "kept"]].assign(
            gene=pairs[f"gene_{own}"],
            partner=pairs[f"gene_{other}"],
            z_alone=pairs[f"z_alone_{own}"],
            z=pairs[f"z_{own}"],
        )
        for own, other in ("ab", "ba")
    ]
    ranked = pd.concat(sides).sort_values("score", ascending=False, kind="stable")
    best = ranked.drop_duplicates("gene").reset_index(drop=True)
    needy = (best["z_alone"].abs() < _Z_LEVEL) & (best["z"].abs() >= _Z_LEVEL)
    return best.loc[needy, ["gene", "partner", "z_alone", "z", "kept", "p_adjusted", "p_partner"]]


def show_partners(report: Report, study: PairStudy) -> None:
    features = needing_partners(study.pairs)
    report.text(
        f"Features with |z| below {_Z_LEVEL:.2f} alone and above it in their strongest pair: "
        f"{len(features):,}. Those whose pair has both an adjusted p and a partner p of {LEVEL} "
        f"or less: {both_matter(features).sum() or 'none'}."
    )
    if len(features):
        draw = partial(plot_partners, features, top=_ROWS)
        caption = "Each partner is the best of many, so chance alone gives lines like these."
        report.plot(draw, "partners", caption, (7, 1.2 + 0.25 * min(len(features), _ROWS)))
        report.table(_headed(features), "partners", rows=_ROWS, index=False)


def shortlist(singles: pd.DataFrame) -> list[str]:
    """The six best features: the kept ones, then the strongest of the rest."""
    return list(fitted(singles)["gene"].head(_SHORTLIST))


def show_subsets(
    report: Report, study: PairStudy, genes: list[str], subsets: pd.DataFrame | None, curves: int
) -> None:
    if subsets is None:
        report.text("Fewer than two features could be fitted, so there is nothing to combine.")
        return
    report.text(
        f"The list is {', '.join(genes)}: the kept features first, then the strongest others. It "
        "was chosen on these same outcomes, which the p-values below do not allow for."
    )
    columns = ["genes", "z_weakest", "p_max", *_VERDICT]
    _show_scan(report, study, subsets, "subsets", columns, curves)


def show_triples(report: Report, study: PairStudy, top: int, n_jobs: int) -> None:
    if not top or study.cohort.expression.shape[1] < 3:
        report.text("Triples were not searched.")
        return
    triples = rank_triples(study.cohort, top, n_jobs)
    report.text(
        f"The {triples.attrs['sets']:,} triples of {triples.attrs['screen']} are ranked by their "
        "weakest Wald z. This is no test: the best of so many looks strong on noise too."
    )
    report.table(triples, "triples", rows=0, index=False)
    columns = ["gene_a", "gene_b", "gene_c", "z_a", "z_b", "z_c", "z_logrank", "hazard_ratio"]
    if len(best := fitted(triples)):
        report.table(_headed(best[columns]), "best-triples", rows=_ROWS, index=False)


def show_validation(report: Report, study: PairStudy) -> None:
    """The best single and pair on their own patients, beside the cross-validated search."""
    if study.best_pair.empty:
        report.text("No pair could be fitted, so there is nothing to validate.")
        return
    result = study.validated
    single, pair = study.best_single.iloc[0], study.best_pair.iloc[0]
    ratio = hazard_ratio(result.survival, result.patients["risk_group"])[0]
    curves = dict(_titled_curves(study, row, "Same patients") for row in (single, pair))
    evidence = f"{_ratio(ratio)}, p = {format_p(result.p_value)}"
    curves[f"Best pair of the other folds\nNew patients: {evidence}"] = result.plot
    caption = "Only the third panel is free of optimism."
    show_curves(report, curves, "validation", caption, study.outcome)
    rows = [
        ("Best single, same patients", *single[["z_logrank", "hazard_ratio", "p_adjusted"]]),
        ("Best pair, same patients", *pair[["z_logrank", "hazard_ratio", "p_adjusted"]]),
        ("Best pair, cross-validated", result.statistic, ratio, result.p_value),
    ]
    table = pd.DataFrame(rows, columns=["Model", "Log-rank z", "HR", "p, allowing for the search"])
    report.table(table, "validation", index=False)
    report.text(f"The cross-validated concordance is {result.concordance:.2f}; guessing gives 0.5.")
    folds = pd.DataFrame({"Fold": result.folds.index, "Pair chosen without it": study.fold_pairs})
    report.table(folds, "fold-pairs", index=False)
    report.table(result.patients.join(result.survival), "patients", rows=0)
    draw = partial(plot_permutations, result.null_statistics, result.statistic)
    caption = "Grey: the cross-validated search on shuffled outcomes."
    report.plot(draw, "permutations", caption, (4.6, 2.9))


def risk_groups(expression: pd.DataFrame, coef: pd.Series) -> pd.Series:
    """The paper's split of a score at its median."""
    genes = expression[coef.index]
    scores = linear_scores(genes.to_numpy(), genes.mean().to_numpy(), coef.to_numpy(copy=True))
    return pd.Series(np.where(scores > median_cutoff(scores), "high", "low"), expression.index)


def _show_scan(
    report: Report,
    study: PairStudy,
    table: pd.DataFrame,
    name: str,
    columns: list[str],
    curves: int,
) -> None:
    usable = fitted(table)
    kept, others = usable[usable["kept"]], usable[~usable["kept"]]
    text = (
        f"Of {len(table):,} {name}, the threshold of {table.attrs['threshold']:g} on "
        f"{table.attrs['permutations']:,} permutations keeps {len(kept) or 'none'}."
    )
    if len(usable) < len(table):
        counts = table["status"].drop(usable.index).value_counts()
        text += f" Not fitted: {', '.join(f'{n:,} {status}' for status, n in counts.items())}."
    report.text(text)
    saved = table.head(len(kept) + _SAVED_ROWS)
    report.table(saved, name, rows=0, index=False)
    if usable.empty:
        return
    best = pd.concat([kept.head(_ROWS), others.head(_RUNNERS_UP)])
    rough = best["rough"].any()
    shown = best[[*columns, "permutations"] if rough else columns]
    if "genes" in shown:
        shown = shown.assign(genes=shown["genes"].map(set_name))
    report.table(_headed(shown), f"best-{name}", rows=len(shown), index=False)
    note = f"Shown: the best {len(kept.head(_ROWS))} kept, then " if len(kept) else "Shown: "
    note += "the strongest that were not kept."
    if rough:
        note += " Shuffling stops once a set cannot pass, which leaves its raw p-values rough."
    report.note(note + (f" tables/{name}.csv has {len(saved):,} rows." if report.folder else ""))
    drawn = kept.head(curves) if len(kept) else others.head(1)
    panels = dict(
        _titled_curves(study, row, "Kept" if row["kept"] else "Not kept")
        for _, row in drawn.iterrows()
    )
    caption = "Median splits of the same patients that chose the features, so they are optimistic."
    show_curves(report, panels, name, caption, study.outcome)


def _titled_curves(study: PairStudy, row: pd.Series, label: str) -> tuple[str, Draw]:
    cohort, coef = study.cohort, terms(row)
    title = f"{set_name(coef.index)}\n{label}: {_ratio(row['hazard_ratio'])}"
    if "p_adjusted" in row:
        title += f", adj. p = {format_p(row['p_adjusted'])}"
    groups = risk_groups(cohort.expression, coef)
    return title, partial(plot_kaplan_meier, cohort.survival, groups, cohort.time_unit)


def _ratio(value: float) -> str:
    return f"HR {value:.2f}" if 0 < value < np.inf else "HR not estimable"


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    if "kept" in table:
        table = table.assign(kept=np.where(table["kept"], "yes", "no"))
    return table.rename(columns=_HEADINGS)
