"""Samples to patients: barcodes, tissue, repeats, filters and several clinical tables."""

import numpy as np
import pandas as pd
import pytest

from netsurv.data.cohort import Cohort
from netsurv.data.covariates import Covariates
from netsurv.data.read_cohort import read_cohort
from netsurv.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Gene A holds each sample's position, plus a half."""

    def read(samples, *tables, **settings):
        genes = pd.DataFrame({"A": np.arange(len(samples)) + 0.5, "B": 1.5}, samples)
        genes.T.to_csv(tmp_path / "genes.csv", index_label="gene")
        paths = [tmp_path / f"clinical{i}.csv" for i in range(len(tables))]
        for path, table in zip(paths, tables, strict=True):
            path.write_text(table)
        return read_cohort(tmp_path / "genes.csv", paths, **settings)

    return read


def names(cohort, words):
    return [name for note in cohort.audit.notes if words in note.text for name in note.names]


def times(cohort):
    return cohort.survival["time"].to_dict()


ALIQUOTS = ["TCGA-AA-0001-06A-11R", "TCGA-AA-0001-01B-11R", "TCGA-AA-0001-01A-11R"]
ALIQUOTS += ["TCGA-AA-0001-11A-01R", "TCGA-AA-0002-11A-01R", "TCGA-AA-0003-06A-11R"]


@pytest.mark.parametrize("length", [12, 15, 16, 20])
@pytest.mark.parametrize("mark", "-.")
def test_one_tumour_for_each_tcga_patient(read, length, mark):
    rows = dict.fromkeys(f"{name[:length]},{name[11]},1\n" for name in reversed(ALIQUOTS))
    cohort = read(ALIQUOTS, "id,time,event\n" + "".join(rows).replace("-", mark))
    assert times(cohort) == {ALIQUOTS[2]: 1, ALIQUOTS[5]: 3}
    assert cohort.expression["A"].tolist() == [2.5, 5.5]
    assert names(cohort, "normal tissue") == ALIQUOTS[3:5]
    assert names(cohort, "further sample") == ALIQUOTS[:2]


def test_patient_barcodes_take_the_row_of_the_primary_tumour(read):
    rows = "".join(f"{name},{name[11]},1,{name[13:15]}x\n" for name in ALIQUOTS)
    cohort = read(["tcga.aa.0003", "TCGA.AA.0001"], "sample,time,event,kind\n" + rows)
    assert times(cohort) == {"tcga.aa.0003": 3, "TCGA.AA.0001": 1}
    assert cohort.clinical["kind"].tolist() == ["06x", "01x"]


def test_tables_in_memory_follow_the_same_rules():
    genes = pd.DataFrame({"A": np.arange(6) + 0.5}, ALIQUOTS)
    survival = pd.DataFrame({"time": [3, 1], "event": 1}, ["TCGA-AA-0003", "TCGA-AA-0001"])
    cohort = Cohort(genes, survival, pd.DataFrame({"age": [50]}, ["TCGA-AA-0001"]))
    assert times(cohort) == {ALIQUOTS[2]: 1, ALIQUOTS[5]: 3}
    np.testing.assert_array_equal(cohort.clinical["age"], [50, np.nan])

    survival = pd.DataFrame({"time": [1, 1, 2], "event": 1}, list("abc"))
    clinical = pd.DataFrame({"patient_id": [8, 7, 7]}, list("cba"))
    assert times(Cohort(genes[:3].set_axis(list("abc")), survival, clinical)) == {"a": 1, "c": 2}


SAMPLES = ["S1", "S2", "S3", "S4", "S5"]
STUDY = """sample,patient,sample type,grade,time,event
S1,Ann,Metastasis,3,10,1
S2,Ann,Primary tumour,2.0,10,1
S3,Bo,Adjacent normal,,20,0
S4,Bo,Primary tumour,3,20,0
S5,Cy,Normal-like,1,30,1
"""


def test_a_patient_column_leaves_one_sample_each(read):
    cohort = read(SAMPLES, STUDY)
    assert times(cohort) == {"S2": 10, "S4": 20, "S5": 30}
    assert names(cohort, "normal tissue") == ["S3"]
    assert names(cohort, "patient in column 'patient'") == ["S1"]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"Sample_Type": "METASTASIS"}, ["S1"]),
        ({"grade": 3}, ["S1", "S4"]),
        ({"grade": [2, "1"]}, ["S2", "S5"]),
        ({"grade": "3.0", "patient": "bo"}, ["S4"]),
    ],
)
def test_where_comes_before_repeats_are_judged(read, where, kept):
    cohort = read(SAMPLES, STUDY, where=where)
    assert list(cohort.survival.index) == kept
    assert sorted(names(cohort, "left out by the filter") + kept) == SAMPLES


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"grde": 3}, "no column 'grde': set where to one of 'grade'"),
        ({"grade": [3, 4]}, "has 4 in column 'grade': choose from '3', '2.0', '1'"),
        ({"grade": 1, "patient": "Bo"}, "No sample with expression is left"),
        ("grade=3", "give columns and values"),
    ],
)
def test_a_filter_that_cannot_work_lists_the_choices(read, where, message):
    with pytest.raises(InputError, match=message):
        read(SAMPLES, STUDY, where=where)


def test_repeated_rows_must_agree_or_be_filtered(read):
    table = "id,visit,time,event\nS1,a,5,1\nS1,b,5,1\nS2,a,6,0\nS2,b,9,1\n"
    assert names(read(["S1"], table), "several rows") == ["S1"]
    assert times(read(["S1", "S2"], table, where={"visit": "b"})) == {"S1": 5, "S2": 9}
    with pytest.raises(InputError, match="'S2' with different outcomes"):
        read(["S1", "S2"], table)


@pytest.mark.parametrize("step", [1, -1])
def test_patient_and_sample_tables_are_joined(read, step):
    patients = "PATIENT_ID,OS_MONTHS,OS_STATUS\nBo,20,0:LIVING\nAnn,10,1:DECEASED\nDi,4,0:LIVING\n"
    samples = "PATIENT_ID,SAMPLE_ID,SITE\nAnn,S2,lung\nAnn,S1,skin\nBo,S3,bone\nCy,S4,skin\n"
    cohort = read(SAMPLES, *[patients, samples][::step])
    assert times(cohort) == {"S1": 10, "S3": 20}
    assert cohort.clinical["SITE"].tolist() == ["skin", "bone"]
    assert names(cohort, "no clinical row") == ["S5"]
    assert names(cohort, "missing time") == ["S4"]
    with pytest.raises(InputError, match="share no names"):
        read(SAMPLES, patients, "id,age\nx,1\ny,2\n")


def test_a_word_among_numbers_is_noted(read):
    cohort = read(SAMPLES, "id,time,event,age\nS1,1,1,50\nS2,2,1,>89\nS3,3,0,61\n")
    assert cohort.clinical["age"].tolist() == ["50", ">89", "61"]
    assert names(cohort, "column 'age' is kept as text") == ["S2: >89"]


def test_a_combined_table_is_filtered_before_its_repeats_are_refused(tmp_path):
    path = tmp_path / "all.csv"
    path.write_text("id,arm,time,event,A,B\nx,pre,5,1,1.5,2\nx,post,5,1,2.5,3\ny,post,7,0,3.5,1\n")
    assert read_cohort(path, where={"arm": "post"}).expression["A"].to_dict() == {
        "x": 2.5,
        "y": 3.5,
    }
    with pytest.raises(InputError, match="repeats the sample name 'x'"):
        read_cohort(path)


def test_a_separate_table_wins_and_may_name_geo_titles(tmp_path):
    series, clinical = tmp_path / "GSE1_series_matrix.txt", tmp_path / "clinical.csv"
    series.write_text(
        '!Series_title\t"A study"\n!Sample_title\t"1T"\t"2T"\n'
        '!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"time: 1"\t"time: 2"\n'
        '!Sample_characteristics_ch1\t"event: 1"\t"event: 0"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n'
        '"A"\t1.5\t2.5\n"B"\t3.5\t1.5\n!series_matrix_table_end\n'
    )
    clinical.write_text("tumour,time,event\n2T,20,1\n1T,10,0\n")
    assert times(read_cohort(series)) == {"GSM1": 1, "GSM2": 2}
    assert times(read_cohort(series, clinical)) == {"1T": 10, "2T": 20}


def test_genes_are_renamed_through_a_map(read, tmp_path):
    (tmp_path / "map.csv").write_text("alias,symbol\nA,TP53\nB,ESR1\n")
    assert list(read(SAMPLES, STUDY, gene_map=tmp_path / "map.csv").expression) == ["TP53", "ESR1"]


NUMBERED = "{},{},time,event\n1,3,30,1\n2,1,10,0\n3,2,20,1\n"


@pytest.mark.parametrize("counter", ["No", "ID", "line", ""])
@pytest.mark.parametrize("heading", ["Sample_No", "array"])
def test_sample_numbers_are_preferred_to_row_numbers(read, counter, heading):
    cohort = read(["1", "2", "3"], NUMBERED.format(counter, heading))
    assert times(cohort) == {"1": 10, "2": 20, "3": 30}


@pytest.mark.parametrize(
    "table",
    [
        NUMBERED.format("No", "tube"),
        NUMBERED.format("ID", "patient"),
        ",sample,time,event\n1,S3,30,1\n2,S1,10,0\n3,S2,20,1\n",
    ],
)
def test_row_numbers_that_another_column_contradicts_are_refused(read, table):
    with pytest.raises(InputError, match="may only number the rows"):
        read(["1", "2", "3"], table)


@pytest.mark.parametrize(
    "table", ["No,age,time,event\n1,2,10,0\n2,1,20,1\n", "id,time,event\n2.0,20,1\n1.0,10,0\n"]
)
def test_numbered_samples(read, table):
    assert times(read(["1", "2"], table)) == {"1": 10, "2": 20}


def test_tables_are_not_joined_on_row_numbers(read):
    cohort = read(["p", "q"], ",tube,time\n0,p,10\n1,q,20\n", ",tube,event\n0,q,1\n1,p,0\n")
    assert cohort.survival["event"].to_dict() == {"p": 0, "q": 1}


def test_row_numbers_do_not_make_samples_of_numbered_genes():
    genes = pd.DataFrame({"a": [1.5, 2.5], "b": [3.5, 4.5]}, ["1", "2"])
    table = pd.DataFrame({"No": [1, 2], "sample": ["b", "a"], "time": [20, 10], "event": [1, 0]})
    assert times(read_cohort(genes, table)) == {"a": 10, "b": 20}


def test_a_matrix_with_row_numbers_is_not_paired_off_by_one(read):
    with pytest.raises(InputError, match="numbers its samples from 0"):
        read(["0", "1", "2"], "sample,time,event\n1,10,0\n2,20,1\n3,30,1\n")


@pytest.mark.parametrize("patients", [("1.1", "1.10"), ("2019000000000011", "2019000000000012")])
def test_patients_are_names_and_not_numbers(read, patients):
    rows = "".join(f"S{i},{patient},{i + 1},1\n" for i, patient in enumerate(patients * 2))
    cohort = read(["S0", "S1", "S2", "S3"], "sample,patient,time,event\n" + rows)
    assert times(cohort) == {"S0": 1, "S1": 2}


@pytest.mark.parametrize(("delimiter", "cell"), [("\t", "1,250"), (";", "1.250")])
def test_a_covariate_that_may_hold_thousands_is_refused(read, delimiter, cell):
    table = f"sample|time|event|ca125\nS0|1|1|{cell}\nS1|2|0|980\n".replace("|", delimiter)
    with pytest.raises(InputError, match="may mark decimals or thousands"):
        Covariates.read(read(["S0", "S1"], table).clinical, "ca125")


@pytest.mark.parametrize("cells", [[1.125, None, 2], ["1.125", "", "2.0"], ["1,1250", "NA", "2"]])
def test_a_covariate_in_a_column_of_objects(cells):
    covariates = Covariates.read(pd.DataFrame({"ldh": cells}, dtype=object), "ldh")
    np.testing.assert_array_equal(covariates.columns["ldh"], [1.125, np.nan, 2])
