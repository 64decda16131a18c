import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data.cell_lines import line_keys, match_lines

ACTIVITY = """\
CellMiner Address:,https://discover.nci.nih.gov/cellminer
Date:,01-01-2020

NSC # b,Drug name,FDA status,PubChem SID,BR:MCF7,LC:A549/ATCC,RE:786-0,Total experiments e
1,Taxol,FDA approved,77,1.0,2.0,3.0,4
2,-,-,-,0.5,na,-0.5,2
3,TAXOL,FDA approved,78,3.0,5.0,7.0,9
"""


@pytest.fixture
def path(save):
    return save(ACTIVITY)


def test_cellminer_activity_loses_its_annotation_and_says_what_was_repeated(path):
    activity = ns.read_drug_activity(path)
    assert list(activity.index) == ["BR:MCF7", "LC:A549/ATCC", "RE:786-0"]
    assert list(activity.columns) == ["Taxol", "NSC 2"]
    np.testing.assert_array_equal(activity.T, [[2, 3.5, 5], [0.5, np.nan, -0.5]])
    assert "averaged ('Taxol: 2 rows, lowest r 1.00')" in activity.attrs["notes"]
    assert list(ns.read_drug_activity(path, ["taxol"], repeats="first")["Taxol"]) == [1, 2, 3]
    assert list(ns.read_drug_activity(path, repeats="separate")["Taxol (2)"]) == [3, 5, 7]


def test_an_absent_drug_and_a_stray_cell_are_named(path):
    with pytest.raises(ns.InputError, match="no row for 'Aspirin'"):
        ns.read_drug_activity(path, ["Aspirin"])
    path.write_text(ACTIVITY.replace("5.0", ">4"))
    with pytest.raises(ns.InputError, match="'>4' for 'Taxol' in 'LC:A549/ATCC'"):
        ns.read_drug_activity(path)


def test_lines_match_across_spellings():
    expression = pd.DataFrame({"g": [1, 2, 3, 4]}, ["Hs578T", "A549", "X786.O", "OV.90"])
    activity = pd.DataFrame({"d": [3, 2, 1, 9]}, ["RE:786-0", "LC.A549.ATCC", "BR:HS 578T", "x"])
    expression, activity, notes = match_lines(expression, activity)
    assert list(expression["g"]) == list(activity["d"]) == [3, 2, 1]
    assert [note.names for note in notes[1:]] == [("OV.90",), ("x",)]
    with pytest.raises(ns.InputError, match="listed twice"):
        line_keys(pd.Index(["MCF7", "MCF-7"]))


def test_cellminer_releases_name_the_same_sixty_lines(real_data):
    activity = ns.read_drug_activity(real_data / "nci60" / "drug_activity.tsv")
    for file in real_data.glob("*/cellminer/*Protein*"):
        expression = ns.read_cell_lines(file)
        assert expression.columns.is_unique
        assert len(match_lines(expression, activity)[0]) == 60
