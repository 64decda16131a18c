"""The sections of the simulation report, with the published figures beside ours."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from ..plots.style import HIGH
from ..validation.recovery import MEASURES, Recovery
from .report import Report

_NAN = float("nan")
# Iuliano et al. 2016, Tables 3 and 4, as far as the paper's text quotes them.
PUBLISHED = {
    1: {
        "NetCox 44": (0.240, 0.977, 44, 22.91, 0.300),
        "NetCox 88": (0.489, 0.956, 88, 44.94, 0.445),
        "NetCox 176": (_NAN, 0.890, 176, _NAN, 0.464),
        "AdaLnet": (0.444, 0.792, 249.36, 210.33, 0.190),
        "FastCox": (0.141, 0.970, 42.62, 30.19, 0.160),
    },
    2: {
        "NetCox 44": (_NAN, 0.970, 44, _NAN, 0.175),
        "NetCox 88": (0.288, 0.938, 88, 62.62, 0.227),
        "NetCox 176": (_NAN, 0.860, 176, _NAN, 0.182),
        "AdaLnet": (0.262, 0.879, _NAN, _NAN, 0.166),
        "FastCox": (0.098, 0.974, _NAN, _NAN, 0.134),
    },
}
_SIZE_SPLITS = {"AdaLnet": 100, "FastCox": 10}
_HEADINGS = ["Sensitivity", "Specificity", "Genes", "False positives", "MCC"]
_DECIMALS = [3, 3, 0, 0, 3]


def show_recovery_answer(report: Report, results: Mapping[str, Recovery]) -> None:
    sentences, bests = [], []
    for title, result in results.items():
        means = result.table.xs("mean", axis=1, level=1)
        name = means["mcc"].idxmax()
        best = means.loc[name]
        bests.append(f"{best['mcc']:.2f} in {title.lower()}")
        sentences.append(
            f"{title}: {name} did best. It "
            f"found {best['sensitivity']:.0%} of the true genes, and {best['false_positives']:.0f} "
            f"of the {best['genes']:.0f} that it listed were false. "
            f"{result.censored:.0%} of patients were censored."
        )
        report.record(title, {"censored": result.censored, "means": means.to_dict("index")})
    count = next(iter(results.values())).replicates["replicate"].max()
    headline = f"Over {count} simulated cohorts, the best Matthews correlation was"
    report.verdict(f"{headline} {'; '.join(bests)}.", *sentences)


def show_recovery(report: Report, title: str, result: Recovery, scenario: int) -> None:
    """Our means and standard deviations, with the paper's row under each method that has one."""
    rows = {}
    for name, runs in result.replicates.groupby("method", sort=False):
        rows[name] = _summary(runs)
        if name in PUBLISHED[scenario]:
            figures = zip(PUBLISHED[scenario][name], _DECIMALS, strict=True)
            rows[f"{name}, paper"] = [f"{x:.{d}f}" if pd.notna(x) else "–" for x, d in figures]
        if limit := _SIZE_SPLITS.get(name):
            for large, part in runs.groupby(runs["genes"] > limit):
                size = "over" if large else "up to"
                rows[f"{name}, {size} {limit} genes ({len(part)} of {len(runs)})"] = _summary(part)
    table = pd.DataFrame.from_dict(rows, "index", columns=_HEADINGS).reset_index(names="Method")
    caption = f"{title}: mean (standard deviation). {result.censored:.0%} of patients are censored."
    report.table(table, title, caption, rows=len(table), index=False)
    report.table(result.replicates, f"{title}-replicates", rows=0, index=False)


def show_recovery_figure(report: Report, results: Mapping[str, tuple[Recovery, int]]) -> None:
    draws = {title: partial(_plot_beside_paper, *own) for title, own in results.items()}
    caption = "Agreement with the true genes over the replicates. Diamonds: the paper's means."
    report.panels(draws, "recovery", caption, (3.7, 3.2))


def _plot_beside_paper(result: Recovery, scenario: int, ax: Axes) -> None:
    result.plot(ax)
    for row, name in enumerate(result.table.index, 1):
        if name in PUBLISHED[scenario]:
            ax.plot(PUBLISHED[scenario][name][-1], row, "D", color=HIGH, markersize=5)


def _summary(runs: pd.DataFrame) -> list[str]:
    return [
        f"{runs[name].mean():.{d}f}" + (f" ({runs[name].std():.{d}f})" if len(runs) > 1 else "")
        for name, d in zip(MEASURES, _DECIMALS, strict=True)
    ]
