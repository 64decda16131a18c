import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data import geo
from tests.geo_files import GENES, PROBES, platform_text, series_text


def respelled(delimiter):
    """The series as a spreadsheet saves it: rows padded, and quotes only where needed."""
    rows, out = csv.reader(series_text().splitlines(), delimiter="\t"), io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(row + [""] * (5 - len(row)) for row in rows)
    return out.getvalue()


def real_table(file, **options):
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as stream:
        text = stream.read().split("_table_begin\n")[1].rpartition("\n!")[0]
    return pd.read_csv(io.StringIO(text), sep="\t", index_col=0, **options)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (series_text(), "GSE1_series_matrix.txt.gz"),
        ("\ufeff" + series_text().replace("\n", "\r\n"), "windows.txt"),
        ("My download\n" + series_text().replace("\n", "\n\n"), "spaced.txt"),
        (series_text().encode("utf-16"), "unicode.txt"),
        (("!Series_summary\tGöttingen\n" + series_text()).encode("cp1252"), "ansi.txt"),
        (gzip.compress(series_text().encode()), "still-packed.txt"),
        (respelled("\t"), "excel.txt"),
        (respelled(","), "excel.csv"),
        (respelled(";").replace(".", ","), "german.csv"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_file_without_a_platform_keeps_its_probes(save, text, name):
    file = save(text, name)
    assert geo.is_series(file)
    matrix, clinical, notes = geo.read_series(file)
    assert matrix.T.to_dict("list") == PROBES
    assert list(matrix) == ["GSM1", "GSM2", "GSM3"]
    assert list(clinical) == ["sample", "title", "source name", "time", "event"]
    assert clinical.iloc[1].tolist() == ["GSM2", "Tumour 2", "ovary", "7", "0"]
    assert "set platform to GPL96" in notes[-1].text
    assert geo.files_of(file) == [file]


def test_other_sources_are_not_series(save, tmp_path):
    others = [save("gene\tA\nTP53\t1\n"), tmp_path, tmp_path / "absent", pd.DataFrame(), None]
    assert not any(map(geo.is_series, others))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [["age: 50", "time: 7"], ["time: 5", ""]],
            {"age": ["50", ""], "time": ["5", "7"]},
        ),
        (
            [["Age: 50; stage: III, IV; os:1;", "age: 61, stage: I, os: 0"]],
            {"Age": ["50", "61"], "stage": ["III, IV", "I"], "os": ["1", "0"]},
        ),
        ([["age=50;os=1", "os = 0"]], {"age": ["50", ""], "os": ["1", "0"]}),
        (
            [["os (0: alive, 1: dead): 1", "age, years: 61"]],
            {"os (0: alive, 1: dead)": ["1", ""], "age, years": ["", "61"]},
        ),
        (
            [["note: mixed, ratio 1:2; see http://a", "note: 1:DECEASED"], ["", 'note: 2" wide']],
            {"note": ["mixed, ratio 1:2; see http://a", '1:DECEASED; 2" wide']},
        ),
        (
            [["drug: a", "drug: c"], ["drug: b", "drug: c"], ["os: 1", "os: 0"], ["os: 1", ""]],
            {"drug (1)": ["a", "c"], "drug (2)": ["b", "c"], "os": ["1", "0"]},
        ),
        (
            [["sample: =CMD()", "frozen"], ["Title: <script>", ""]],
            {
                "sample (characteristic)": ["=CMD()", ""],
                "characteristics": ["", "frozen"],
                "Title (characteristic)": ["<script>", ""],
            },
        ),
    ],
)
def test_characteristics_are_read_by_key(save, lines, expected):
    table = geo.read_characteristics(save(series_text(lines, {})))
    assert table.iloc[:, 3:].to_dict("list") == expected


def test_the_second_channel_overwrites_nothing(save):
    text = series_text([["tissue: pool"]], {}, second=[["tissue: tumour"], ["os: 1"]])
    row = geo.read_characteristics(save(text)).iloc[0, 3:]
    assert row.to_dict() == {"tissue": "pool", "tissue (channel 2)": "tumour", "os": "1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (series_text()[:-28], "cut short"),
        (series_text()[:200], "no !series_matrix_table_begin"),
        (series_text().replace("\t6.5", ""), "line 14, has 3 of 4 cells"),
        (series_text().replace("6.5", "high"), "line 14, has 'high' in column 'GSM2'"),
        (series_text(probes={"1_at": [1, "A", 3]}), "text for 'GSM2'"),
        (series_text().replace('\t"time: 7"', ""), "line 8, has 2 cells for 3"),
        (series_text().replace('"ID_REF"\t"GSM1"', '"ID_REF"\t"GSM2"'), "does not name"),
        (series_text().replace("!Sample_geo", "!Sample_x"), "no !Sample_geo_accession"),
        (series_text(probes={}), "supplementary files as expression, and the series as clinical"),
        ("^SERIES = GSE1\n!Series_title = A study\n", "is a SOFT file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_series_is_refused(save, text, message):
    with pytest.raises(ns.InputError, match=message):
        geo.read_series(save(text))


def test_the_limits_hold(save, monkeypatch):
    monkeypatch.setattr("netsurv.data.geo.series_matrix.MAX_GEO_BYTES", 100)
    with pytest.raises(ns.InputError, match="limit"):
        geo.read_series(save(series_text(), "series.txt.gz"))


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("GENE\tGENE_SYMBOL", ["1\tA", "2\tA /// B", "\t---", "1\tA///A"], "A A///B - A"),
        ("Symbol\tENTREZ_GENE_ID", ["\t780", "\t7 /// 8", "", "\t9"], "780 7///8 - 9"),
        (
            "gene_assignment",
            ["NM_1 // A // a, b // 1p // 7 /// NM_2 // A // a // 1p // 7", "x // A /// y // B"],
            "A A///B",
        ),
    ],
)
def test_a_platform_names_genes_by_its_best_column(save, columns, cells, expected):
    genes = ns.read_platform(save(platform_text(dict(enumerate(cells)), columns)))
    assert genes.fillna("-").to_dict() == {str(i): g for i, g in enumerate(expected.split())}


def test_the_platform_is_found_in_a_family_file_and_its_probes_by_heading(save):
    family = "^SERIES = GSE1\n!series_table_begin\nID\tGene\nx\ty\n!series_table_end\n"
    assert ns.read_platform(save(family + platform_text())).to_dict() == GENES
    matrix = pd.DataFrame({"GSM1": [1.5]}, ["1_at"])
    genes, notes = geo.collapse_probes(matrix, save("GENE\tID\n780\t1_at\n"))
    assert genes.index.tolist() == ["780"]
    assert "gene_map" in notes[-1].text


def test_each_gene_keeps_its_best_probe_in_any_order(save):
    rows = {
        "low": ("A", [1, 2, 3]),
        "high": ("A", [4, 5, 6]),
        "patchy": ("A", [9, np.nan, np.nan]),
        "tie1": ("B", [1, 2, 3]),
        "tie2": ("B", [3, 2, 1]),
        "both": ("A /// C", [9, 9, 9]),
        "control": ("", [9, 9, 9]),
    }
    plain = "ID\tGene Symbol\n" + "".join(f"{probe}\t{row[0]}\n" for probe, row in rows.items())
    matrix = pd.DataFrame({probe: row[1] for probe, row in rows.items()}).T
    for ordered in (matrix, matrix[::-1]):
        genes, notes = geo.collapse_probes(ordered, save(plain))
        assert genes.T.to_dict("list") == {"A": [4, 5, 6], "B": [1, 2, 3]}
    assert [(note.count, set(note.names)) for note in notes] == [
        (7, set()),
        (1, {"control"}),
        (1, {"both"}),
        (1, {"C"}),
        (3, set()),
        (2, {"A = high", "B = tie1"}),
        (2, set()),
    ]


@pytest.mark.parametrize(
    ("probes", "text", "message"),
    [
        (PROBES, platform_text({"1_at": "A", "9_at": "B"}), "only 1 of .* 3 probes.*to GPL96"),
        ({"1": [1, 2, 3]}, platform_text({"1": "A"}, accession="GPL7"), "GPL7.*by chance"),
        (PROBES, platform_text(columns="GB_ACC"), "no gene symbols or ids"),
        (PROBES, platform_text(dict.fromkeys(GENES, "A///B")), "no probe .* a single gene"),
        (PROBES, platform_text()[:-22], "cut short"),
        (PROBES, "^PLATFORM = GPL18573\n", "holds no platform table"),
    ],
    ids=range(6),
)
def test_an_unfit_platform_is_refused(save, probes, text, message):
    with pytest.raises(ns.InputError, match=message):
        geo.read_series(save(series_text(probes=probes)), save(text, "platform.txt"))


def test_the_real_two_colour_series(real_data):
    file = real_data / "formats/geo_series_matrix/GSE17308_series_matrix.txt.gz"
    matrix, clinical, _ = geo.read_series(file)
    assert matrix.shape == (23232, 46)
    pd.testing.assert_frame_equal(matrix, real_table(file), check_names=False)
    assert clinical.loc[4, ["title", "tumor type"]].tolist() == ["Benign 44112", "Benign"]


def test_the_real_sequencing_series_is_the_clinical_table(real_data, save):
    file = real_data / "formats/geo_series_matrix/GSE107943_series_matrix.txt"
    with pytest.raises(ns.InputError, match="empty table"):
        ns.read_cohort(file)
    rows = list(csv.reader(file.read_text("utf-8").splitlines(), delimiter="\t"))
    titles = next(row[1:] for row in rows if row[:1] == ["!Sample_title"])
    expected = {
        key: {
            title: float(cell.removeprefix(key))
            for row in rows
            for title, cell in zip(titles, row[1:], strict=False)
            if cell.startswith(key)
        }
        for key in ("survival(mo): ", "death: ")
    }
    values = np.random.default_rng(0).normal(size=(3, 57))
    supplement = save(pd.DataFrame(values, ["A", "B", "C"], titles).to_csv(), "rpkm.csv")
    survival = ns.read_cohort(supplement, file).survival
    assert len(survival) == 30
    assert survival["time"].to_dict() == pytest.approx(expected["survival(mo): "])
    assert survival["event"].to_dict() == expected["death: "]


@pytest.mark.parametrize(
    ("name", "column"), [("GPL96.txt.gz", "Gene Symbol"), ("GPL97.annot.gz", "Gene symbol")]
)
def test_the_real_platforms(real_data, name, column):
    file = real_data / "formats/geo_platform" / name
    symbols = real_table(file, quoting=csv.QUOTE_NONE, dtype=str)[column]
    expected = symbols.dropna().map(lambda cell: set(cell.replace(" ", "").split("///")))
    genes = ns.read_platform(file)
    assert genes.index.tolist() == symbols.index.tolist()
    assert genes.dropna().str.split("///").map(set).to_dict() == expected.to_dict()

    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(len(genes), 4)), genes.index)
    single = expected[expected.map(len) == 1].map(min)
    best = single[matrix.mean(axis=1)[single.index].sort_values().index].drop_duplicates(
        keep="last"
    )
    collapsed, _ = geo.collapse_probes(matrix, genes)
    assert len(collapsed) == len(best)
    np.testing.assert_array_equal(collapsed.loc[best], matrix.loc[best.index])
