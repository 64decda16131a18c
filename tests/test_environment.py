import numpy as np

from netsurv.environment import records, versions


def test_versions_pass_over_what_is_not_installed():
    assert versions(["numpy", "no-such-package"]) == {"numpy": np.__version__}


def test_a_folder_left_by_a_failed_installation_changes_nothing(tmp_path, monkeypatch):
    before = records(), versions(["numpy"])
    (tmp_path / "numpy-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    assert (records(), versions(["numpy"])) == before
