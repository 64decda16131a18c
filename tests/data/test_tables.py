import csv
import gzip
import zipfile
from datetime import datetime
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import netsurv as ns
from netsurv.data.formats import grid
from netsurv.data.formats.delimited import open_table
from netsurv.data.formats.files import open_lines
from netsurv.data.sources import load_expression, read_clinical
from netsurv.errors import InputError

CLEAN = pd.DataFrame(
    [[1.5, 2.25, -3.5], [0.125, np.nan, 4], [7, 8.5, 9]],
    ["TP53", "NA", "ESR1"],
    ["P1", "007", "Zoë"],
)
TEXT = CLEAN.to_csv(index_label="gene")


def workbook(**sheets):
    book, content = openpyxl.Workbook(), BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


ROWS = [["gene", *CLEAN], *([gene, *row] for gene, row in CLEAN.replace(np.nan, None).iterrows())]
OUTCOMES = [["id", "time", "event", "seen"], [7, 1.5, 1, datetime(2020, 3, 4)], [8, 2.0, 0, None]]
SAVED_AS = {
    "windows-1252": lambda: TEXT.encode("cp1252"),
    "unicode text": lambda: TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "excel": lambda: workbook(a=ROWS),
    "untidy excel": lambda: workbook(a=[["Study"], [], *([None, *r] for r in ROWS), []]),
    "several sheets": lambda: workbook(empty=[], about=[["By", "Jo"]], b=OUTCOMES, c=ROWS),
    "parquet": CLEAN.to_parquet,
    "parquet without index": lambda: CLEAN.reset_index(names="gene").to_parquet(index=False),
    "parquet of text": lambda: CLEAN.astype(str).to_parquet(),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", SAVED_AS)
def test_formats_agree(save, form, pack):
    pd.testing.assert_frame_equal(load_expression(save(pack(SAVED_AS[form]()))).matrix, CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("text", ["é", "µg ±2°;€", "1,2\n" * 50_000 + "Müller"], ids=len)
def test_encodings(save, encoding, text):
    with open_lines(save(text.encode(encoding))) as lines:
        assert "".join(lines) == text


def test_excel_dates_and_sheets(save):
    path = save(workbook(genes=[*ROWS, [datetime(2020, 9, 2), 1, 2, 3]], patients=OUTCOMES))
    assert load_expression(path).matrix.index[-1] == "2020-09-02"
    table, *_, notes = read_clinical(path)
    assert table.to_numpy().tolist() == [["7", "1.5", "1", "2020-03-04"], ["8", "2", "0", ""]]
    assert "sheet 'patients'" in notes[0].text
    assert read_clinical(path, "genes")[0].shape == (4, 4)
    with pytest.raises(InputError, match="one of 'genes', 'patients'"):
        read_clinical(path, "other")


GENES = ["TP53", "MYC", "ESR1"]


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Hugo_Symbol": GENES, "Entrez_Gene_Id": [7157, 1, 2099]}, {}),
        ({"Geneid": GENES, "Chr": [17, "X", 6], "Start": [1, 2, 3], "Length": [4, 5, 6]}, {}),
        ({"Description": ["cell death 1", "b c", "d e"], "gene": GENES}, {}),
        ({"gene_id": ["ENSG01", "MYC", "ENSG03"], "gene_name": ["TP53", "", "ESR1"]}, {}),
        ({"Gene": ["ENSG01", "ENSG02", "ENSG03"]}, {"symbol": GENES}),
        ({"gene": GENES}, {"whatever": ["", "", "check this"]}),
        ({}, {"gene": GENES, "remarks": ["", 2, "x"]}),
    ],
)
def test_annotation_is_left_out(save, monkeypatch, before, after, as_file):
    monkeypatch.setattr(grid, "_BATCH_CELLS", 1)
    table = pd.DataFrame(before | {name: CLEAN[name].tolist() for name in CLEAN} | after)
    loaded = load_expression(save(table.to_csv(index=False)) if as_file else table)
    pd.testing.assert_frame_equal(loaded.matrix, CLEAN.set_axis(GENES))
    assert all(heading in str(loaded.notes) for heading in before | after)


@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize(("cell", "line"), [("1.5", 2), ("0.125", 3)])
def test_stray_text_is_no_annotation(save, monkeypatch, batch, cell, line):
    monkeypatch.setattr(grid, "_BATCH_CELLS", batch)
    with pytest.raises(InputError, match=f"line {line}, has 'low' in column 'P1'"):
        load_expression(save(TEXT.replace(cell, "low")))


def test_counter_summaries_are_dropped(save):
    loaded = load_expression(save(TEXT + "__no_feature,9,9,9\nN_unmapped,8,8,8\n"))
    pd.testing.assert_frame_equal(loaded.matrix, CLEAN)
    assert loaded.notes[0].names == ("__no_feature", "N_unmapped")


LOOKALIKES = ["OS9", "AGER", "TIMELESS", "EFS", "TTR", "SET", "IDS", "C1orf43", "HLA-A", "NODAL"]


def combined_table():
    names = pd.Index([f"P{i}" for i in range(6)], name="patient")
    values = np.random.default_rng(0).normal(8, 1, (6, 10)).round(3)
    genes = pd.DataFrame(values, names, LOOKALIKES)
    fractions, codes = np.arange(6) + 0.5, [0, 1, 1, 0, 1, 1]
    before = {"OS.time": fractions, "LDH": fractions, "OS": codes, "stage": [1, "2b", 3] * 2}
    before |= {"colour": ["red", "blue"] * 3, "ER": codes}
    after = dict.fromkeys(["albumin", "rfs_time", "days_to_death", "os_5yr", "Age"], fractions)
    return genes, pd.DataFrame(before, names).join(genes).assign(**after)


@pytest.mark.parametrize("as_file", [True, False])
@pytest.mark.parametrize("turned", [False, True])
def test_combined_table(save, turned, as_file):
    genes, table = combined_table()
    source = table.T if turned else table
    cohort = ns.read_cohort(save(source.to_csv()) if as_file else source)
    assert list(cohort.expression) == LOOKALIKES
    np.testing.assert_array_equal(cohort.expression, genes)
    np.testing.assert_array_equal(cohort.survival, table[["OS.time", "OS"]])
    assert set(cohort.clinical) == set(table) - {*genes, "OS.time", "OS"}
    assert "OS.time; LDH" in cohort.audit.to_frame()["names"].str.cat()


def test_clinical_columns_are_no_genes_beside_a_clinical_file():
    genes, table = combined_table()
    assert list(load_expression(table).matrix) == list(genes)


def test_named_outcome_columns():
    genes, _ = combined_table()
    table = genes.assign(A1=np.arange(6) + 0.5, B1=1)
    assert list(ns.read_cohort(table, time="A1", event="B1").expression) == LOOKALIKES
    with pytest.raises(InputError, match="set time and event"):
        ns.read_cohort(table)


@pytest.mark.parametrize("sparse", [False, True])
def test_anndata(sparse):
    from anndata import AnnData
    from scipy.sparse import csr_matrix

    genes, table = combined_table()
    x = csr_matrix(genes) if sparse else genes.to_numpy()
    cohort = ns.read_cohort(AnnData(x, table[["OS.time", "OS"]], pd.DataFrame(index=LOOKALIKES)))
    assert list(cohort.expression) == LOOKALIKES
    np.testing.assert_array_equal(cohort.expression, genes)
    np.testing.assert_array_equal(cohort.survival, table[["OS.time", "OS"]])


GCT = "#1.3\n2 2 1 2\nid rank A B\ntime na 5 6\nevent na 1 0\nG1 1 1.5 2\nG2 2 3 4\n"


def test_gct_with_sample_annotation(save):
    path = save(GCT.replace(" ", "\t"))
    assert ns.read_expression(path).to_dict() == {"G1": {"A": 1.5, "B": 2}, "G2": {"A": 3, "B": 4}}
    clinical = load_expression(path, combined=True).clinical
    assert clinical.to_numpy().tolist() == [["A", "5", "1"], ["B", "6", "0"]]


@pytest.mark.parametrize("labels", ["b a b", "1 0 1"])
def test_cls(save, labels):
    classes = ns.read_cls(save(f"3 2 1\n# a b\n{labels}\n"), ["x", "y", "z"])
    assert classes.to_dict() == {"x": "b", "y": "a", "z": "b"}
    with pytest.raises(InputError, match="3 labels for 2 samples"):
        ns.read_cls(save(f"3 2 1\n# a b\n{labels}\n"), ["x", "y"])


def test_numbers_do_not_pass_for_names(save):
    for source in (pd.DataFrame({"a": [1, 2], "b": [3, 4]}), save("time,event,A\n1,1,2\n2,0,3\n")):
        with pytest.raises(InputError, match="no gene or sample names"):
            load_expression(source)


def test_limit_on_values(save, monkeypatch):
    monkeypatch.setattr(grid, "MAX_MATRIX_VALUES", 8)
    for source in (CLEAN, save(TEXT)):
        with pytest.raises(InputError, match="limit of 8 values"):
            load_expression(source)


def far_cell():
    book, content = openpyxl.Workbook(), BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: GCT.replace(" ", "\t")[:-9], "announces 2 genes"),
        (lambda: workbook(a=ROWS)[:-50], "not a readable workbook"),
        (lambda: workbook(a=[]), "is empty"),
        (far_cell, "reaches cell XFD1000000"),
        (lambda: CLEAN.to_parquet()[:-50], "cut short"),
        (lambda: bytes(range(256)), "not a text table"),
    ],
)
def test_refusals(save, content, message):
    with pytest.raises(InputError, match=message):
        load_expression(save(content()))


def test_limits_apply_before_parsing(save):
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings.xml", bytes(200_000))
    zeros = pd.DataFrame({"a": np.zeros(200_000)}).to_parquet()
    for content in (archive.getvalue(), zeros, gzip.compress(bytes(200_000))):
        assert len(content) < 100_000
        with pytest.raises(InputError, match="limit of"), open_table(save(content), 100_000):
            pass


@pytest.mark.parametrize(
    ("file", "skipped", "names", "first_sample"),
    [
        ("cbioportal/brca_study_es_0/data_expression_median.txt", 0, 0, 2),
        ("cbioportal/colorectal_mirna/data_mirna.txt", 0, 0, 1),
        ("gct_cls/Leukemia_hgu95av2.gct", 2, 0, 2),
        ("cellminer/nci60_Protein__Lysate_Array_log2.txt", 0, 2, 4),
        ("cellminer/Protein__Lysate_Array_log2.xls", 10, 1, 9),
        ("cellminer/RNA__Agilent_Human_microRNA_(V2)_GeneSpringGX.xls", 10, 0, 11),
    ],
)
def test_real_matrices(real_data, file, skipped, names, first_sample):
    path = real_data / "formats" / file
    if path.suffix == ".xls":
        book = CalamineWorkbook.from_path(path)
        header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()[skipped:]
    else:
        lines = filter(str.strip, path.read_text().splitlines()[skipped:])
        header, *rows = (line.removesuffix("\t").split("\t") for line in lines)
    values = [
        [np.nan if c in ("NA", "-", "") else float(c) for c in r[first_sample:]] for r in rows
    ]
    matrix = ns.read_expression(path)
    assert list(matrix.index) == header[first_sample:]
    assert list(matrix) == [row[1 if row[names] in ("", "-") else names] for row in rows]
    np.testing.assert_array_equal(matrix.T, values)


@pytest.mark.parametrize(
    "file",
    [
        "cbioportal/blca_tcga/data_clinical_patient.txt",
        "cbioportal/brca_study_es_0/data_clinical_patient.txt",
        "cbioportal/brca_study_es_0/data_clinical_sample.txt",
        "xena/LUAD_clinicalMatrix.gz",
        "xena/TCGA-LUAD.survival.tsv",
    ],
)
def test_real_clinical_tables(real_data, file):
    path = real_data / "formats" / file
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
        lines = (line for line in stream if not line.startswith("#"))
        header, *rows = csv.reader(lines, delimiter="\t")
    table = read_clinical(path).cells
    assert list(table) == header
    assert table.to_numpy().tolist() == [[cell.strip() for cell in row] for row in rows]


def test_real_workbook_and_classes(real_data):
    path = real_data / "formats/tcga_cdr/TCGA-CDR-SupplementalTableS1_v2.xlsx"
    table = read_clinical(path).cells
    top = pd.read_excel(path, engine="openpyxl", nrows=200)
    assert table.shape == (11_160, 34)
    assert table["bcr_patient_barcode"][:200].tolist() == top["bcr_patient_barcode"].tolist()
    np.testing.assert_array_equal(pd.to_numeric(table["OS.time"][:200]), top["OS.time"])
    samples = ns.read_expression(real_data / "formats/gct_cls/Leukemia_hgu95av2.gct").index
    classes = ns.read_cls(real_data / "formats/gct_cls/Leukemia.cls", samples)
    assert classes.tolist() == [sample[:3] for sample in samples]
