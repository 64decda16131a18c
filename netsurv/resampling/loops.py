"""The one parallel loop, with its progress bar."""

import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from contextvars import ContextVar
from functools import cache, partial
from itertools import chain, pairwise
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from .checkpoints import Checkpoints, checkpoints_for
from .cluster import client_for

_Items = Sequence[Any] | NDArray[Any]
_Work = Callable[[Any], list[Any]]

_LARGEST_BLOCK = 20  # items differ in cost, so a quick start is no promise
_BLOCK_SECONDS = 0.5  # a thread cannot be stopped, and finishes its block after Ctrl-C
_CLUSTER_BLOCKS = 2_000  # each costs the scheduler milliseconds
_inside_block = ContextVar("inside_block", default=False)


class _Block(NamedTuple):
    first: int
    results: list[Any]
    seconds: float


def single_threaded() -> Any:
    """A context in which matrix products round alike on every machine's number of cores."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def progress_bar(total: int, description: str, show: bool | None) -> Any:
    """A bar that vanishes when done. With `show=None` it appears only if someone is watching."""
    options = {"total": total, "desc": description, "unit": "fit", "leave": False}
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    kernel = getattr(shell, "kernel", None)
    # A front end that accepts input has a person at it; papermill and nbval accept none.
    if kernel and show is not False and kernel.get_parent()["content"].get("allow_stdin"):
        from tqdm.notebook import tqdm as widget

        return widget(**options)
    file = sys.__stderr__ if kernel else sys.stderr
    return tqdm(**options, file=file, disable=None if show is None else not show)


def map_blocks[Result](
    work: Callable[[Any], list[Result]],
    items: _Items,
    n_jobs: int | None,
    threads: bool,
    bar: Any,
) -> list[Result]:
    """Apply `work`, which gives one result for each item, to runs of `items` in parallel.

    `threads` says that the work releases the interpreter lock. A Dask cluster, or a backend chosen
    with `joblib.parallel_config`, wins over it. In a report, saved results are not computed again.
    A loop inside another uses neither cluster nor checkpoints.
    """
    prepare = partial(_same_work, work)
    return map_folds(prepare, lambda _: None, 1, items, n_jobs, threads, bar)[0][1]


def map_folds[FoldWork: _Work, Observed](
    prepare: Callable[[int], FoldWork],
    observe: Callable[[FoldWork], Observed],
    folds: int,
    items: _Items,
    n_jobs: int | None,
    threads: bool,
    bar: Any,
) -> list[tuple[Observed, list[Any]]]:
    """For each fold's `work = prepare(fold)`: `observe(work)`, and `map_blocks` over `items`.

    A cluster's workers are sent `prepare`, so the data in it travel once for all folds.
    """
    outermost, count = not _inside_block.get(), len(items)
    checkpoints = checkpoints_for(prepare, folds, items) if outermost else Checkpoints(None)
    results = checkpoints.load()
    bar.update(len(results))

    def collect(blocks: Generator[_Block]) -> None:
        with closing(blocks), closing(checkpoints):
            for block in blocks:
                found = dict(enumerate(block.results, block.first))
                results.update(found)
                checkpoints.add(found)
                bar.update(len(found))

    # Results are numbered through all the folds.
    positions = [range(fold * count, (fold + 1) * count) for fold in range(folds)]
    missing = [_missing(results, of_fold) for of_fold in positions]
    client = client_for(n_jobs) if outermost and any(missing) else None
    observed = []
    for fold in range(folds):
        work = prepare(fold)
        observed.append(observe(work))
        if missing[fold] and not client:
            collect(_on_this_machine(work, items, missing[fold], n_jobs, threads))
        del work  # or two folds would be in memory at once
    if client:
        collect(_on_cluster(prepare, items, missing, client))
    return [(observed[fold], [results[p] for p in positions[fold]]) for fold in range(folds)]


def _same_work(work: _Work, fold: int) -> _Work:
    return work


def _missing(results: dict[int, Any], positions: range) -> list[range]:
    known = [positions.start - 1, *sorted(p for p in results if p in positions), positions.stop]
    return [range(last + 1, stop) for last, stop in pairwise(known) if stop > last + 1]


def _blocks(items: _Items, missing: list[range], size: Callable[[], int]) -> Iterator[Any]:
    """Each block is a function that takes the work."""
    for run in missing:
        first = run.start
        while first < run.stop:
            stop = min(first + size(), run.stop)
            start = first % len(items)
            yield partial(_run_block, first, items[start : start + stop - first])
            first = stop


def _run_block(first: int, items: _Items, work: _Work) -> _Block:
    start, token = perf_counter(), _inside_block.set(True)
    try:
        return _Block(first, work(items), perf_counter() - start)
    finally:
        _inside_block.reset(token)


def _even_size(missing: list[range], workers: int, largest: int) -> int:
    return int(np.clip(sum(map(len, missing)) // (8 * workers), 1, largest))


def _on_this_machine(
    work: _Work, items: _Items, missing: list[range], n_jobs: int | None, threads: bool
) -> Generator[_Block]:
    size, largest = 1, _even_size(missing, effective_n_jobs(n_jobs), _LARGEST_BLOCK)
    parallel = Parallel(
        n_jobs,
        prefer="threads" if threads else "processes",
        return_as="generator",
        batch_size=1,
        mmap_mode="c",
    )
    # joblib draws blocks as workers become free, so their size can follow the pace.
    calls = (delayed(block)(work) for block in _blocks(items, missing, lambda: size))
    with closing(parallel(calls)) as blocks:
        for block in blocks:
            fitting = _BLOCK_SECONDS * len(block.results) / max(block.seconds, 1e-9)
            size = int(np.clip(fitting, 1, largest))
            yield block


def _on_cluster(
    prepare: Callable[[int], _Work], items: _Items, missing: list[list[range]], client: Any
) -> Generator[_Block]:
    from .dask_backend import Backend, run_blocks

    # Tasks run in the order given, so that a worker prepares each fold once.
    backend = Backend(client=client, fifo_timeout=0)
    largest = max(_LARGEST_BLOCK, len(missing) * len(items) // _CLUSTER_BLOCKS)
    size = _even_size([*chain(*missing)], backend.effective_n_jobs(-1), largest)
    blocks = (
        (fold, block)
        for fold, runs in enumerate(missing)
        for block in _blocks(items, runs, lambda: size)
    )
    yield from run_blocks(backend, partial(_single_threaded_work, prepare), blocks)


def _single_threaded_work(prepare: Callable[[int], _Work], fold: int) -> _Work:
    with single_threaded():
        return prepare(fold)
