"""A real Dask scheduler and two worker processes, on loopback."""

from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster


@contextmanager
def local_client():
    with (
        # On a busy machine, a worker takes longer to restart than LocalCluster waits.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "5 minutes"}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client
