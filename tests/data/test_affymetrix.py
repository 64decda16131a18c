import gzip
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netsurv as ns
from netsurv.data import affymetrix
from netsurv.data.affymetrix import binary as affymetrix_bytes
from tests.affymetrix_files import calvin_cel, text_cdf, text_cel, version_4_cel, xda_cdf
from tests.geo_files import platform_text

REFERENCE = Path(__file__).parents[1] / "fixtures" / "preprocesscore"
PROBES = np.loadtxt(REFERENCE / "probes.tsv")
EXPECTED = np.loadtxt(REFERENCE / "rma.tsv")
CHIP = "HG-U133A"
SHAPE = (36, 25)  # not square, so that rows cannot pass for columns
ROW, X = np.divmod(np.random.default_rng(0).permutation(len(PROBES)), SHAPE[1])
Y = 2 * ROW
SETS = {
    f"{k}_at": list(zip(X[PROBES[:, 0] == k], Y[PROBES[:, 0] == k], strict=True))
    for k in range(1, 61)
}
CDFS = {"text": text_cdf(SETS, SHAPE, CHIP), "xda": xda_cdf(SETS, SHAPE)}
WRITERS = [text_cel, version_4_cel, calvin_cel]


def scan(array=0):
    means = np.full(SHAPE, 77.0)
    means[Y, X] = PROBES[:, 1 + array]
    return means


@pytest.fixture
def cdf(save):
    return save(CDFS["xda"], f"{CHIP}.cdf")


@pytest.mark.parametrize("cdf_form", ["ascii", "xda"])
@pytest.mark.parametrize("cel_form", ["ascii", "calvin", "version 4"])
@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_real_arrays_match_bioconductor(real_data, save, tmp_path, cel_form, cdf_form, suffix):
    folder = real_data / "formats" / "affymetrix"
    expected = pd.read_csv(folder / "rma_expected.tsv", sep="\t", index_col=0)
    for name in expected.columns:
        if cel_form == "version 4":
            cells = np.loadtxt(folder / "ascii" / name, skiprows=24, max_rows=126 * 126)
            save(version_4_cel(cells[:, 2].reshape(126, 126), "Test3"), name + suffix)
        else:
            save((folder / cel_form / name).read_bytes(), name + suffix)
    cdf = save((folder / cdf_form / "Test3.CDF").read_bytes(), "Test3.CDF" + suffix)
    result = ns.read_cel(tmp_path, cdf)
    assert list(result.columns) == ["Test3-1-121502", "Test3-2-121502"]
    assert len(result) == 345
    np.testing.assert_allclose(result.loc[expected.index], expected, atol=1e-5, rtol=0)


@pytest.mark.parametrize("form", CDFS)
def test_six_arrays_of_mixed_forms_match_preprocesscore(save, form):
    files = [save(WRITERS[k % 3](scan(k), CHIP), f"{k}.CEL") for k in range(6)]
    result = ns.read_cel(files[::-1], save(CDFS[form], f"{CHIP}.cdf"))
    assert list(result.index) == list(SETS)
    assert list(result.columns) == list("543210")
    np.testing.assert_allclose(result, EXPECTED[:, ::-1], atol=1e-7, rtol=0)


def test_probe_sets_polished_in_batches_give_the_same_values(save, cdf, monkeypatch):
    monkeypatch.setattr("netsurv.data.affymetrix.average._VALUES_AT_ONCE", 70)
    files = [save(calvin_cel(scan(k), CHIP), f"{k}.CEL") for k in range(6)]
    np.testing.assert_allclose(ns.read_cel(files, cdf), EXPECTED, atol=1e-7, rtol=0)


def test_arrays_are_named_by_file_or_geo_accession(save, cdf, tmp_path):
    for name in ["GSM123_x.CEL.gz", "GSM45b.CEL", "gsm7.cel", "p.1.Cel", "._p.1.Cel", "notes.txt"]:
        save(calvin_cel(scan(), CHIP), name)
    assert sorted(ns.read_cel(tmp_path, cdf).columns) == ["GSM123", "GSM45b", "GSM7", "p.1"]
    assert ns.read_cel(str(tmp_path / "p.1.Cel"), str(cdf)).shape == (60, 1)
    save(calvin_cel(scan(), CHIP), "GSM123_rescan.CEL")
    with pytest.raises(ns.InputError, match="are the array 'GSM123'"):
        ns.read_cel(tmp_path, cdf)


def test_geo_files_join_a_clinical_table(save, cdf, tmp_path):
    for k in range(6):
        save(version_4_cel(scan(k), CHIP), f"GSM{k}_tumour.CEL.gz")
    rows = "".join(f"GSM{k},{10 + k},1\n" for k in reversed(range(6)))
    clinical = save(f"sample,time,event\n{rows}".encode(), "clinical.csv")
    cohort = ns.read_cohort(tmp_path, clinical, cdf=cdf)
    np.testing.assert_allclose(cohort.expression, EXPECTED.T, atol=1e-7, rtol=0)
    assert list(cohort.survival["time"]) == [10, 11, 12, 13, 14, 15]

    genes = {probe: f"GENE{k}" for k, probe in enumerate(cohort.expression)}
    platform = save(platform_text(genes).encode(), "platform.txt")
    named = ns.read_cohort(tmp_path, clinical, cdf=cdf, platform=platform).expression
    assert named.equals(cohort.expression.rename(columns=genes)[named.columns])
    assert set(named) == set(genes.values())


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("form", CDFS)
def test_another_chip_is_refused(save, write, form):
    cdf = save(CDFS[form], f"{CHIP}.cdf")
    with pytest.raises(ns.InputError, match="scan of 'HG-U133B', but the CDF is named 'HG-U133A"):
        ns.read_cel(save(write(scan(), "HG-U133B"), "a.CEL"), cdf)
    with pytest.raises(ns.InputError, match=r"36 x 25 cells, but HG-U133A\.cdf has 25 x 36"):
        ns.read_cel(save(write(scan().T, CHIP), "a.CEL"), cdf)


def test_the_chip_is_recognised_in_whole_words(save):
    def read(chip, cdf_name, form="xda"):
        return ns.read_cel(save(text_cel(scan(), chip), "a.CEL"), save(CDFS[form], cdf_name))

    read("HG-U133_Plus_2", "GPL1_HGU133Plus2_Hs_ENTREZG.cdf.gz")
    read(CHIP, "chip.cdf", "text")
    read("", "chip.cdf")
    for chip, cdf_name in [("HG_U95A", "HG_U95Av2.CDF"), (CHIP, "chip.cdf")]:
        with pytest.raises(ns.InputError, match="put the chip's name in its file name"):
            read(chip, cdf_name)


@pytest.mark.parametrize("write", WRITERS)
def test_a_cut_cel_is_refused(save, cdf, write):
    content = write(scan(), CHIP)
    end = content.find(b"[MASKS]") if write is text_cel else len(content) - 1
    for length in [*(4**k for k in range(6)), 0, end // 2, end]:
        with pytest.raises(ns.InputError, match=r"a\.CEL is (cut short|not a one-channel CEL)"):
            ns.read_cel(save(content[:length], "a.CEL"), cdf)
    file = save(content, "a.CEL.gz")
    file.write_bytes(file.read_bytes()[:-5])
    with pytest.raises(ns.InputError, match="cut short"):
        ns.read_cel(file, cdf)


@pytest.mark.parametrize("form", CDFS)
def test_a_cut_cdf_is_refused(save, form):
    cel, content = save(calvin_cel(scan(), CHIP), "a.CEL"), CDFS[form]
    for length in [*range(0, len(content) - 9, 4999), len(content) - 9]:
        with pytest.raises(ns.InputError, match=r"cdf is (cut short|not a CDF)"):
            ns.read_cel(cel, save(content[:length], f"{CHIP}.cdf"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"Cols=25", b"Cols=2000000000", "claims 2,000,000,000 x 36 cells"),
        (b"Rows=36", b"Rows=-36", "claims 25 x -36 cells"),
        (b"  1\t  1\t", b"  2\t  1\t", "damaged"),
        (b"  1\t  1\t", b" -1\t  1\t", "damaged"),
        (b"  1\t  1\t77.0\t9.5\t 16\r\n", b"", "damaged"),
        (b"77.0", b"77,0", "damaged"),
        (b"77.0", b"nan", "damaged"),
        (b"77.0", b"-7.0", "damaged"),
    ],
)
def test_a_damaged_text_cel_is_refused(save, cdf, old, new, message):
    with pytest.raises(ns.InputError, match=message):
        ns.read_cel(save(text_cel(scan(), CHIP).replace(old, new, 1), "a.CEL"), cdf)


@pytest.mark.parametrize("size", [2**31 - 1, -1])
@pytest.mark.parametrize(
    ("part", "offset"),
    [
        (version_4_cel, 16),
        (version_4_cel, 20),
        (calvin_cel, 6),
        *(("cdf", at) for at in (8, 12, 16, 20)),
    ],
)
def test_absurd_sizes_in_binary_headers_are_refused(save, part, offset, size):
    def spoilt(content):
        order = ">" if part is calvin_cel else "<"
        return content[:offset] + struct.pack(f"{order}i", size) + content[offset + 4 :]

    cel = calvin_cel(scan(), CHIP) if part == "cdf" else spoilt(part(scan(), CHIP))
    cdf = spoilt(CDFS["xda"]) if part == "cdf" else CDFS["xda"]
    with pytest.raises(ns.InputError, match="damaged"):
        ns.read_cel(save(cel, "a.CEL"), save(cdf, f"{CHIP}.cdf"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"UnitType=3", b"UnitType=2", "no expression probe sets"),
        (b"Name=2_at", b"Name=1_at", "repeats the probe set '1_at'"),
        (b"Cols=25", b"Cols=5", "damaged"),
    ],
)
def test_an_unusable_cdf_is_refused(save, old, new, message):
    cel = save(calvin_cel(scan(), CHIP), "a.CEL")
    with pytest.raises(ns.InputError, match=message):
        ns.read_cel(cel, save(CDFS["text"].replace(old, new), "a.cdf"))


def test_a_blank_scan_is_named(save, cdf):
    files = [save(text_cel(scan(), CHIP), "a.CEL"), save(text_cel(0 * scan(), CHIP), "b.CEL")]
    with pytest.raises(ns.InputError, match=r"b\.CEL vary too little"):
        ns.read_cel(files, cdf)


def test_compression_is_told_by_content_and_not_by_name(save, cdf):
    content = text_cel(scan(), CHIP)
    expected = ns.read_cel(save(content, "a.CEL"), cdf)
    assert ns.read_cel(save(gzip.compress(content), "a.CEL"), cdf).equals(expected)
    unpacked = save(b"", "a.CEL.gz")
    unpacked.write_bytes(content)
    assert ns.read_cel(unpacked, cdf).equals(expected)


def test_limits(save, cdf, monkeypatch):
    monkeypatch.setattr(affymetrix_bytes, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(ns.InputError, match="limit of 1 MB"):
        ns.read_cel(save(text_cel(scan(), CHIP) + bytes(10**6), "a.CEL.gz"), cdf)
    monkeypatch.setattr(affymetrix, "MAX_INTENSITIES", 1000)
    with pytest.raises(ns.InputError, match="read 2 arrays or fewer"):
        ns.read_cel(["a.CEL", "b.CEL", "c.CEL"], cdf)


def test_wrong_arguments_name_the_fix(cdf, tmp_path):
    for files, definition, message in [
        (tmp_path, cdf, "unpack any archive"),
        ([], cdf, "list of CEL files is empty"),
        (None, cdf, "not a NoneType"),
        (tmp_path / "absent.CEL", cdf, "Cannot read"),
        (cdf, cdf, "not a one-channel CEL"),
        ("a.CEL", None, "give cdf="),
    ]:
        with pytest.raises(ns.InputError, match=message):
            ns.read_cel(files, definition)
