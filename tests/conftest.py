import os
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from threadpoolctl import threadpool_limits

plt.switch_backend("agg")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Threads only slow down matrices this small."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def no_real_downloads(tmp_path_factory):
    """GEO's address is one that is refused before any request, until a test serves its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NETSURV_GEO_URL", "unserved://geo")
        patch.setenv("NETSURV_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("NETSURV_DATA"):
        pytest.skip("NETSURV_DATA does not name the folder of real cohorts")
    return Path(os.environ["NETSURV_DATA"])
