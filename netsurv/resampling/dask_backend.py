"""Run a loop's blocks through joblib's Dask backend, so that any worker may be lost."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing
from functools import lru_cache, partial
from threading import Lock
from typing import Any

import cloudpickle
import dask
from distributed import KilledWorker
from joblib import Parallel, delayed, parallel_config
from joblib._dask import DaskDistributedBackend

from ..errors import NetsurvError
from .fingerprint import code_digest


class Backend(DaskDistributedBackend):
    """joblib's own waits for ever on a task that the scheduler has given up."""

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # With fewer than two, joblib would compute here; queued workers may still arrive.
        return max(sum(self.client.nthreads().values()), 2)

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise NetsurvError("Dask workers keep dying on one task: give them more memory.")
        if isinstance(out, CancelledError):
            raise NetsurvError("The Dask scheduler went away or cancelled the work.") from out
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)


class _Folds:
    """A worker's copy of the data, and the work that it last prepared from them."""

    def __init__(self, prepare: Callable[[int], Any]) -> None:
        self._prepare, self._latest, self._lock = prepare, lru_cache(1)(prepare), Lock()

    def __reduce__(self) -> Any:
        return _Folds, (self._prepare,)

    def work(self, fold: int) -> Any:
        with self._lock:
            return self._latest(fold)


def run_blocks(
    backend: Backend, prepare: Callable[[int], Any], blocks: Iterable[tuple[int, Any]]
) -> Iterator[Any]:
    """Each worker fetches `prepare`, with the data, once. A task carries a fold and its block."""
    payload = cloudpickle.dumps(_Folds(prepare))
    # Scattered data die with their workers, whereas the scheduler can run this task again.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        shared = backend.client.submit(_unpack, payload, code_digest(), pure=False)
    # Dask drops a worker's copy when no task waits for it, so all are submitted at once.
    parallel = Parallel(-1, backend, return_as="generator", batch_size=1, pre_dispatch="all")
    # Bound in a function, because joblib would scatter a block that came as an argument.
    calls = (delayed(partial(_run, *block, code_digest()))(shared) for block in blocks)
    try:
        with closing(parallel(calls)) as results:
            yield from results
    finally:
        if backend.client.status == "running":
            shared.cancel()  # and with it every block that has not started


def _unpack(payload: bytes, digest: str) -> Any:
    _require_same_code(digest)
    return cloudpickle.loads(payload)


def _run(fold: int, block: Callable[..., Any], digest: str, folds: _Folds) -> Any:
    _require_same_code(digest)
    with parallel_config("sequential"):  # or a model's own loops would go back to the cluster
        return block(folds.work(fold))


def _require_same_code(digest: str) -> None:
    if digest != code_digest():
        raise NetsurvError("A Dask worker has another netsurv: install this one and restart it.")
