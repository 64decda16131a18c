import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from netsurv.errors import InputError
from netsurv.reporting.report import Report
from netsurv.reporting.summary import FOLDER_VARIABLE


@pytest.fixture
def shown(monkeypatch):
    html = []
    monkeypatch.setattr(
        "netsurv.reporting.report.display", lambda data, raw: html.append(data["text/html"])
    )
    return html


@pytest.fixture
def report(tmp_path, monkeypatch, shown):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return Report()


def test_without_the_runner_nothing_is_written(tmp_path, monkeypatch, shown):
    monkeypatch.chdir(tmp_path)
    report = Report()
    report.figure(plt.figure(), "a", "Empty")
    report.table(pd.DataFrame({"a": range(3)}), "a", rows=1)
    report.record("a", 1)
    assert len(shown) == 2
    assert "csv" not in shown[1]
    assert not list(tmp_path.iterdir())


def test_a_figure_is_saved_shown_once_and_closed(report, shown, tmp_path):
    figure = plt.figure()
    report.figure(figure, "km v1.2", 'Risk "groups"')
    assert (tmp_path / "figures/km-v1-2.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "figures/km-v1-2.pdf").read_bytes().startswith(b"%PDF")
    (html,) = shown
    assert 'alt="Risk &quot;groups&quot;"' in html
    assert not plt.fignum_exists(figure.number)


def test_a_long_table_is_saved_whole_and_shown_in_part(report, shown, tmp_path):
    frame = pd.DataFrame({"gene": [f"G{row}" for row in range(30)], "coef": np.arange(30) / -7})
    report.table(frame, "genes", rows=2, index=False)
    report.table(frame, "hidden", rows=0)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "tables/genes.csv"), frame)
    assert (tmp_path / "tables/hidden.csv").exists()
    (html,) = shown
    assert "G1" in html
    assert "G2" not in html
    assert "first 2 of 30 rows. All are in tables/genes.csv" in html


def test_formulas_stay_text_in_a_spreadsheet(report, tmp_path):
    frame = pd.DataFrame(
        {"+a": ["=CMD()", -1], "b": pd.Categorical(["@x", None]), "c": [-0.5, np.nan]},
        index=pd.MultiIndex.from_tuples([("-g", -2), ("h", 3)], names=["=gene", "n"]),
    )
    original = frame.copy()
    report.table(frame, "t")
    assert (tmp_path / "tables/t.csv").read_text().splitlines() == [
        "'=gene,n,'+a,b,c",
        "'-g,-2,'=CMD(),'@x,-0.5",
        "h,3,-1,,",
    ]
    pd.testing.assert_frame_equal(frame, original)


def test_names_become_distinct_safe_file_names(report, tmp_path):
    for name in ["a/b", "A b", "../a/b", "..", "x" * 300]:
        report.table(pd.DataFrame(), name)
    stems = {path.stem for path in (tmp_path / "tables").iterdir()}
    assert stems == {"a-b", "A-b-2", "a-b-3", "unnamed", "x" * 60}


def test_results_are_strict_json(report, tmp_path):
    report.record("a", {"p": np.float32(0.5), np.int64(1): [np.nan, np.inf, pd.NA, np.True_]})
    report.record("b", pd.Series({"TP53": 2}))
    assert json.loads((tmp_path / "summary.json").read_text())["results"] == {
        "a": {"p": 0.5, "1": [None, None, None, True]},
        "b": {"TP53": 2},
    }
    with pytest.raises(InputError, match="recorded twice"):
        report.record("a", 1)
    with pytest.raises(InputError, match="cannot record a DataFrame"):
        report.record("c", pd.DataFrame())


def test_text_is_escaped(report, shown):
    for show in (report.text, report.note, report.heading):
        show("<i>")
    report.verdict("<i>", "<i>")
    report.table(pd.DataFrame({"<i>": ["<i>"]}), "t", caption="<i>")
    assert [html.count("&lt;i&gt;") for html in shown] == [1, 1, 1, 2, 3]


def test_a_table_is_shown_in_words_and_saved_as_it_is(report, shown, tmp_path):
    frame = pd.DataFrame(
        {"as_good": pd.array([3, None]), "predicts": [True, False], "days": [1234.5, np.nan]},
        pd.Index(["A", "B"], name="drug"),
    )
    report.table(frame, "t", headings={"drug": "Drug", "as_good": "As accurate"})
    cells = [cell.text for cell in BeautifulSoup(shown[0], "html.parser").select("th, td")]
    assert cells[:4] == ["Drug", "As accurate", "predicts", "days"]
    assert cells[4:] == ["A", "3", "yes", "1,234", "B", "–", "no", "–"]
    saved = (tmp_path / "tables/t.csv").read_text().splitlines()
    assert saved[:2] == ["drug,as_good,predicts,days", "A,3,True,1234.5"]


@pytest.mark.parametrize(("count", "grid"), [(1, (1, 1)), (4, (2, 2)), (5, (2, 3))])
def test_panels_fill_a_grid_and_keep_the_user_s_words(count, grid, monkeypatch):
    figures = []
    monkeypatch.setattr(Report, "figure", lambda _, figure, *__: figures.append(figure))
    draws = {f"${number}^$": lambda ax: None for number in range(count)}
    Report().panels(draws, "a", "A", (2, 2), "PSA-free survival")
    plt.close(figures[0])
    axes = figures[0].axes
    assert [ax.get_title() for ax in axes] == [rf"\${number}^\$" for number in range(count)]
    assert axes[0].get_gridspec().get_geometry() == grid
    assert axes[-1].get_ylabel() == "PSA-free survival"
