import subprocess
import sys

import numpy as np
import pytest

from netsurv.environment import versions


def test_versions_pass_over_what_is_not_installed():
    assert versions(["numpy", "no-such-package"]) == {"numpy": np.__version__}


# Dask imports the backport, which then answers for the standard library and is stricter.
@pytest.mark.parametrize("finder", ["importlib.metadata", "importlib_metadata"])
def test_a_folder_left_by_a_failed_installation_changes_nothing(tmp_path, finder):
    script = f"""
import pathlib, sys, {finder}
from netsurv.environment import records, versions
before = records(), versions(["numpy"])
pathlib.Path("site/numpy-1.0.dist-info").mkdir(parents=True)
sys.path.insert(0, "site")
print((records(), versions(["numpy"])) == before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"True"
