"""Start-up and first compilation, in a read-only install of the wheel.

Permissions do not bind root, so under root the commands run as nobody, who must be able to
read this Python's installation.
"""

import os
import pwd
import resource
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.installed import ANALYZE, build_wheel, new_environment, run, write_cohort

from .harness import Targets, seconds

AS_ROOT = os.getuid() == 0
PYTHON = Path(sys.executable).resolve()


def ordinary_user(folder, writable_home):
    """A runner of commands, for a new user who has a cohort and no caches."""
    (folder / "home").mkdir(parents=True)
    (folder / "home").chmod(0o777 if writable_home else 0o555)
    folder.chmod(0o777)
    write_cohort(folder)
    nobody = pwd.getpwnam("nobody")
    user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if AS_ROOT else {}
    environment = {"PATH": os.defpath, "HOME": str(folder / "home"), "TMPDIR": str(folder)}
    return partial(run, cwd=folder, env=environment, **user)


def cpu_seconds(command):
    """Compilation uses one core, so CPU time measures it whatever else the machine does."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cached_kernels(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.nbc")}


with tempfile.TemporaryDirectory() as name, Targets() as targets:
    top = Path(name)
    top.chmod(0o755)
    programs = new_environment(top / "env", "--compile-bytecode", build_wheel(top), python=PYTHON)
    for folder, _, _ in os.walk(top / "env"):
        Path(folder).chmod(0o555)

    as_user = ordinary_user(top / "start", writable_home=False)
    for label, command in {
        "import netsurv": [programs / "python", "-c", "import netsurv"],
        "netsurv --help": [programs / "netsurv", "--help"],
    }.items():
        targets.check(f"{label}, s", seconds(partial(as_user, *command), 5), at_most=1)

    for label, writable_home in {"writable home": True, "read-only home": False}.items():
        analyze = partial(ordinary_user(top / label, writable_home), programs / "netsurv", *ANALYZE)
        first = cpu_seconds(analyze)
        kernels = cached_kernels(top / label)
        second = cpu_seconds(analyze)
        print(f"{label}: analyze takes {first:.1f} CPU s, then {second:.1f} s")
        targets.check(f"{label}: first compilation, CPU s", first - second, at_most=30)
        targets.check(f"{label}: kernels cached", len(kernels), at_least=1)
        again = cached_kernels(top / label).items() - kernels.items()
        targets.check(f"{label}: kernels compiled again", len(again), at_most=0)
