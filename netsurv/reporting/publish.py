"""Put a finished report in place, without ever losing the previous one or a user's files."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock, Timeout

from ..errors import InputError, NetsurvError
from .summary import files_written


def check_destination(folder: Path) -> None:
    """Refuse a folder that a report may not replace."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; give --out a folder")
    if any(folder.iterdir()) and files_written(folder) is None:
        raise InputError(f"{folder} is not empty and is not a netsurv report; choose another --out")
    if folder.resolve().is_mount():
        raise InputError(f"{folder} is a mount point, which cannot be replaced; use a folder in it")
    if Path.cwd().is_relative_to(folder.resolve()):
        raise InputError(f"{folder} is replaced as a whole, so run netsurv from outside it")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder that replaces `folder` if the block succeeds, and vanishes otherwise.

    What the block puts beside that folder outlasts a failure, and goes with success.
    """
    check_destination(folder)
    folder = folder.resolve()
    with _workspace(folder) as workspace:
        staging, previous = workspace / "report", workspace / "previous"
        _clear_up(folder, staging, previous)  # after a run that was killed
        try:
            staging.mkdir()
            yield staging
            _flush(staging)
            check_destination(folder)
            if folder.exists():
                _copy_users_files(folder, staging, files_written(folder) or set())
                folder.rename(previous)
            staging.rename(folder)
        finally:
            _clear_up(folder, staging, previous)
        shutil.rmtree(workspace, ignore_errors=True)


@contextmanager
def _workspace(folder: Path) -> Iterator[Path]:
    """A folder for this run alone. As a sibling it is on one file system, so renames are atomic."""
    workspace = folder.with_name(f".{folder.name}.netsurv")
    lock_file = folder.with_name(f"{workspace.name}.lock")
    folder.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise NetsurvError(
            f"another run is writing {folder}; wait for it, or choose another --out"
        ) from None
    with held:
        try:
            workspace.mkdir(mode=0o700, exist_ok=True)
            yield workspace
        finally:
            with suppress(OSError):
                workspace.rmdir()
            # Safe while it is held: filelock rejects a file that was unlinked as it locked it.
            with suppress(OSError):
                lock_file.unlink()


def _clear_up(folder: Path, staging: Path, previous: Path) -> None:
    """Undo a swap that got half way, and remove its leftovers."""
    if previous.exists() and staging.exists():
        if folder.exists() and any(folder.iterdir()):
            raise NetsurvError(f"a killed run left the last report in {previous}; move it away")
        previous.rename(folder)
    for leftover in (previous, staging):
        shutil.rmtree(leftover, ignore_errors=True)
    if previous.exists():  # The next run would take it for a whole report.
        previous.rename(mkdtemp(dir=previous.parent))


def _flush(folder: Path) -> None:
    """A network file system may report a full disk only now."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("ab") as file:
            os.fsync(file.fileno())


def _copy_users_files(old: Path, new: Path, written: set[Path]) -> None:
    for entry in old.iterdir():
        if entry in written:
            continue
        target = new / entry.name
        is_folder = entry.is_dir() and not entry.is_symlink()
        while target.exists() and not (is_folder and target.is_dir()):
            target = target.with_stem(f"{target.stem}-yours")
        if is_folder:
            target.mkdir(exist_ok=True)
            _copy_users_files(entry, target, written)
        else:
            shutil.copy2(entry, target, follow_symlinks=False)
    # A private report stays private.
    shutil.copymode(old, new)
