"""Stop, kill and resume a real report, alone and on a local Dask cluster."""

import hashlib
import json
import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from netsurv.resampling.plain import from_plain
from tests.local_cluster import local_client

from .harness import Targets

NETSURV = Path(sys.executable).with_name("netsurv")
FOLDS, PERMUTATIONS = 5, 500
REPORT = ["analyze", "--expression=example:nki70", "--set=models=[FastCox]"]
SMALL_CONTROLS = ["--set=random_sets=3", "--set=stability_pairs=2", "--set=repeats=0"]


def start(out, *options, permutations=PERMUTATIONS, **popen):
    command = [NETSURV, *REPORT, *SMALL_CONTROLS, f"--permutations={permutations}", "--out", out]
    return subprocess.Popen([*command, *options], start_new_session=True, **popen)


def saved(out):
    return set(out.parent.glob(f".{out.name}.netsurv/checkpoints-*/*/*.json"))


def wait_for_checkpoints(run, out, count):
    while len(saved(out)) < count:
        assert run.poll() is None, "the report ended before it could be interrupted"
        time.sleep(0.02)


def saved_results(out):
    """The loop and position of each. One that is listed twice was computed twice."""
    files = {path: from_plain(json.loads(path.read_bytes())["results"]) for path in saved(out)}
    return [(path.parent, position) for path, results in files.items() for position in results]


def outputs(out):
    tables = {path.name: hashlib.sha256(path.read_bytes()).digest() for path in out.rglob("*.csv")}
    return json.loads((out / "summary.json").read_bytes())["results"], tables


def seconds_to_stop(run, sign):
    """Until neither the command nor any descendant is running."""
    processes = psutil.Process(run.pid).children(recursive=True)
    began = time.monotonic()
    os.killpg(run.pid, sign)
    run.wait()
    while any(map(is_running, processes)) and time.monotonic() < began + 30:
        time.sleep(0.01)
    return time.monotonic() - began


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def interrupted(targets, out, expected):
    for sign in (signal.SIGINT, signal.SIGKILL):
        before = len(saved(out))
        run = start(out)
        wait_for_checkpoints(run, out, before + 2)
        targets.check(f"{sign.name}: seconds to stop", seconds_to_stop(run, sign), at_most=2)
    found = saved_results(out)
    targets.check(
        f"of {len(found)} results, computed twice", len(found) - len(set(found)), at_most=0
    )
    # A run that did not recognise its loop would have started another.
    sizes = Counter(loop for loop, _ in found).values()
    targets.check("loops left unfinished", sum(n % PERMUTATIONS > 0 for n in sizes), at_most=1)
    min(saved(out)).write_text("damaged")
    run = start(out)
    wait_for_checkpoints(run, out, len(saved(out)) + 1)
    run.send_signal(signal.SIGSTOP)  # so that it still holds the folder
    second = start(out).wait()
    run.send_signal(signal.SIGCONT)
    targets.check("a second run into the folder is refused", second == 1, at_least=1)
    targets.check("resumed = serial", run.wait() == 0 and outputs(out) == expected, at_least=1)
    targets.check("files left over", len(list(out.parent.glob(".*"))), at_most=0)


def on_a_cluster(targets, out, expected):
    with local_client() as client:
        run = start(out, "--scheduler", client.scheduler.address)
        wait_for_checkpoints(run, out, 1)
        targets.check("on Dask: seconds to stop", seconds_to_stop(run, signal.SIGINT), at_most=2)
        time.sleep(1)
        left = client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        targets.check("on Dask: tasks left behind", left, at_most=0)

        workers = client.run(os.getpid).values()
        run = start(out, "--scheduler", client.scheduler.address)
        wait_for_checkpoints(run, out, len(saved(out)) + 1)
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
        done = len(saved_results(out)) / (FOLDS * PERMUTATIONS)
        targets.check("on Dask: share done when the workers were killed", done, at_most=0.9)
        same = run.wait() == 0 and outputs(out) == expected
        targets.check("on Dask: stopped, resumed, every worker killed = serial", same, at_least=1)


def without_room(targets, out, expected):
    """A limit on a file's size fails a write half way, as a full disk does."""
    page = (out / "report.html").read_bytes()
    limit = (len(page) // 2,) * 2
    run = start(
        out,
        permutations=5,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    kept = run.wait() == 1 and (out / "report.html").read_bytes() == page
    targets.check("a failed write keeps the report", kept and outputs(out) == expected, at_least=1)


if __name__ == "__main__":
    # A shell's background job ignores SIGINT, and the reports would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Targets() as targets, TemporaryDirectory() as scratch:
        serial = Path(scratch, "serial")
        assert start(serial, "--set=n_jobs=1").wait() == 0
        expected = outputs(serial)
        interrupted(targets, Path(scratch, "resumed"), expected)
        on_a_cluster(targets, Path(scratch, "cluster"), expected)
        without_room(targets, serial, expected)
