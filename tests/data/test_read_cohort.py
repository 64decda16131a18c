import gzip

import numpy as np
import pandas as pd
import pytest

from netsurv.data.read_cohort import read_cohort
from netsurv.errors import InputError

EXPRESSION = "gene,P1,007,P3\nTP53,1.5,2.25,-3\nNA,0.125,NA,4\nESR1,7,8.5,9\n"
CLINICAL = "sample,time,event,age\nP3,30.5,1,61\nP1,10,0,55.5\n007,20,1,\n"


@pytest.fixture
def read(tmp_path):
    def read(expression=EXPRESSION, clinical=CLINICAL, suffix="", **settings):
        paths = [tmp_path / f"expression.csv{suffix}", tmp_path / "clinical.csv"]
        for path, content in zip(paths, (expression, clinical), strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_cohort(*paths, **settings)

    return read


def assert_clean_values(cohort):
    assert list(cohort.expression) == ["TP53", "NA", "ESR1"]
    assert list(cohort.survival.index) == ["P1", "007", "P3"]
    expected = [[1.5, 0.125, 7], [2.25, np.nan, 8.5], [-3, 4, 9]]
    np.testing.assert_array_equal(cohort.expression, expected)
    np.testing.assert_array_equal(cohort.survival, [[10, 0], [20, 1], [30.5, 1]])
    np.testing.assert_array_equal(cohort.clinical, [[55.5], [np.nan], [61]])


def each_line(change):
    return lambda text: "".join(change(i, line) + "\n" for i, line in enumerate(text.splitlines()))


SAVED_AS = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "titles": lambda text: "Our study,,,\nExported by,Jo\n\n# a comment\n" + text,
    "commented header": lambda text: "#" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n\n"),
    "stray spaces": lambda text: text.replace(",", " , "),
    "upper case": str.upper,
    "trailing delimiters": lambda text: text.replace("\n", ",\n"),
    "quoted": each_line(lambda _, line: '"' + line.replace(",", '","') + '"'),
    "quoted names": each_line(lambda _, line: '"' + line.replace(",", '",', 1)),
    "short header of R": lambda text: text.partition(",")[2],
    "row numbers": each_line(lambda i, line: f"{i or ''},{line}"),
    "other spellings": lambda text: text.replace(",NA,", ",n/a,").replace("-", "−"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(read, form):
    assert_clean_values(read(SAVED_AS[form](EXPRESSION), SAVED_AS[form](CLINICAL)))


def test_gzipped_with_genes_in_columns(read):
    text = b"id,TP53,NA,ESR1\nP1,1.5,0.125,7\n007,2.25,,8.5\nP3,-3,4,9\n"
    assert_clean_values(read(gzip.compress(text), suffix=".gz"))


def test_row_numbers_do_not_pass_for_numbered_samples(read):
    cohort = read("gene,1,2,3\nA,5,6,7\n", ",id,time,event\n1,3,30,1\n2,1,10,0\n3,2,20,1\n")
    assert cohort.survival["time"].to_dict() == {"1": 10, "2": 20, "3": 30}


def test_sample_names_need_not_come_first(read):
    cohort = read(clinical="time,event,array\n3,1,P3\n1,0,P1\n2,1,007\n")
    assert cohort.survival["time"].tolist() == [1, 2, 3]
    assert cohort.clinical.shape == (3, 0)


@pytest.mark.parametrize(
    ("header", "settings", "unit"),
    [
        ("DFS_MONTHS,DFS_STATUS,OS_MONTHS,OS_STATUS", {}, "months"),
        ("PFI.time,PFI,OS.time,OS", {"time_unit": "days"}, "days"),
        ("time,event,t.os,e.os", {}, None),
        ("age,smoker,OS,vital_status", {}, None),
        ("age,smoker,follow_up_duration (years),event_death", {}, "years"),
        ("time_years,recurrence,Time,Event", {}, None),
        ("os_days,os_event,rfs_days,rfs_event", {"time": "RFS days"}, "days"),
        ("a,b,c,censored", {"time": "c", "event": "censored", "event_value": 1}, None),
    ],
)
def test_outcome_columns_are_found(read, header, settings, unit):
    clinical = f"sample,{header}\nP1,1,1,10,0\n007,2,0,20,1\nP3,3,0,30,1\n"
    cohort = read(clinical=clinical, **settings)
    np.testing.assert_array_equal(cohort.survival, [[10, 0], [20, 1], [30, 1]])
    assert cohort.time_unit == unit
    assert f"event from column {header.split(',')[-1]!r}" in str(cohort.audit)


def renamed(header):
    return CLINICAL.replace("time,event,age", header)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"clinical": renamed("os_days,event,os_months")}, "one of 'os_days', 'os_months'"),
        ({"clinical": renamed("days_to_death,vital_status,age")}, "no evident time column"),
        ({"clinical": renamed("os_days,rfs_event,age")}, "no evident event column"),
        ({"clinical": renamed("time,overall_survival,age")}, "no evident event column"),
        ({"clinical": renamed("time,event,time")}, "several columns named 'time'"),
        ({"clinical": renamed("time,alive,age"), "event": "alive"}, "may mark survivors"),
        ({"clinical": renamed("os_days,event,age"), "time_unit": "years"}, "is in days"),
        ({"time": "tim"}, "no column 'tim'"),
        ({"clinical": CLINICAL.replace("30.5", '"1,250"')}, "decimals or thousands"),
        ({"clinical": CLINICAL.replace("30.5", "1.250").replace(",", ";")}, "or thousands"),
        ({"clinical": CLINICAL.replace("30.5", ">30")}, "Patient 'P3' has '>30'"),
        ({"clinical": CLINICAL.replace("30.5", "30,5")}, "line 2, has 5 cells"),
        ({"clinical": CLINICAL.replace("61", '"61')}, "line 2, has a stray quotation"),
        ({"clinical": "sample,time,event\nx,1,1\n"}, "use the same sample names"),
        ({"expression": "gene,P1,P3\nP1,1,2\nP3,3,4\n"}, "rename the samples"),
        ({"expression": "gene,P1,P1\nA,1,2\n"}, "repeats the sample name 'P1'"),
        ({"expression": "gene,P1,007\nA,1,2,3\nB,4,5,6\n"}, "header lacks no name"),
        ({"expression": "P1,007,P3\n1.5,2,3\n2.5,1,1\n"}, "in its first column"),
        ({"expression": "gene,P1,P3\nA,TRUE,FALSE\n"}, "has 'TRUE'"),
        ({"expression": EXPRESSION[:-3]}, "line 4, has 3 of 4 cells"),
        ({"expression": EXPRESSION.replace("1.5", "1_5")}, "has '1_5' in column 'P1'"),
        ({"expression": EXPRESSION.replace("1.5", '"1,5"')}, "one decimal mark"),
        ({"expression": gzip.compress(EXPRESSION.encode())[:-9], "suffix": ".gz"}, "cut short"),
        ({"expression": ""}, "is empty"),
        ({"expression": "gene,P1\n"}, "no rows"),
    ],
)
def test_refusals_name_the_cause(read, changes, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(**changes)
    assert "\n" not in str(refusal.value)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.tsv"):
        read_cohort(tmp_path / "absent.tsv", tmp_path / "absent.tsv")


@pytest.mark.parametrize("limit", ["matrix.MAX_MATRIX_BYTES", "grid.MAX_MATRIX_VALUES"])
def test_limits_apply_after_decompression(read, monkeypatch, limit):
    monkeypatch.setattr(f"netsurv.data.formats.{limit}", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        read(gzip.compress((EXPRESSION + "A,1,2,3\n" * 500).encode()), suffix=".gz")


def test_real_cohorts_equal_a_plain_reading(real_data):
    folders = sorted((real_data / "cohorts").iterdir())
    assert folders
    for folder in folders:
        paths = folder / "expression.tsv.gz", folder / "clinical.tsv"
        genes, clinical = (pd.read_csv(path, sep="\t", index_col=0) for path in paths)
        cohort = read_cohort(*paths)
        assert list(cohort.expression) == list(genes.index)
        np.testing.assert_array_equal(cohort.expression, genes.T)
        np.testing.assert_array_equal(cohort.survival, clinical.loc[list(genes), ["time", "event"]])


def test_a_read_cohort_names_its_index_like_one_from_memory(tmp_path):
    (tmp_path / "e.csv").write_text("gene,a,b,c\nX,1,2,3\nY,2,1,5\n")
    (tmp_path / "c.csv").write_text("id,time,event,age\na,1,1,50\nb,2,0,60\nc,3,1,70\n")
    cohort = read_cohort(tmp_path / "e.csv", tmp_path / "c.csv")
    tables = (cohort.expression, cohort.survival, cohort.clinical)
    assert [table.index.name for table in tables] == ["sample"] * 3


def test_the_audit_names_the_clinical_sheet(tmp_path):
    (tmp_path / "e.csv").write_text("gene,a,b\nX,1,2\nY,2,1\n")
    with pd.ExcelWriter(tmp_path / "c.xlsx") as book:
        pd.DataFrame({"by": ["Jo"]}).to_excel(book, sheet_name="about")
        outcomes = pd.DataFrame({"id": ["a", "b"], "time": [1, 2], "event": [1, 0]})
        outcomes.to_excel(book, sheet_name="patients", index=False)
    assert "sheet 'patients'" in str(read_cohort(tmp_path / "e.csv", tmp_path / "c.xlsx").audit)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"transform": "ln"}, "transform must be"),
        ({"time_unit": "eons"}, "time_unit is"),
        ({"where": 3}, "where is 3"),
        ({"gene_map": "absent-map.tsv"}, "absent-map"),
        ({"platform": "absent-platform.tsv", "cdf": "a.cdf"}, "absent-platform"),
    ],
)
def test_settings_are_refused_before_the_expression_is_read(settings, message):
    with pytest.raises(InputError, match=message):
        read_cohort("never-opened.tsv", **settings)
