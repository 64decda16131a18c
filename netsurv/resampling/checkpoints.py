"""A report's finished results, kept on disk so that an interrupted run can resume."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from .fingerprint import fingerprint, last_changes, own_modules
from .plain import from_plain, to_plain

CHECKPOINTS_VARIABLE = "NETSURV_CHECKPOINTS"
_SAVE_SECONDS = 1.0


class Checkpoints:
    """One loop's results by position, in JSON files named after their checksums.

    Each file lists the user's modules that were imported, and is void once one of them changes.
    """

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._unsaved: dict[int, Any] = {}
        self._due = 0.0

    def load(self) -> dict[int, Any]:
        results: dict[int, Any] = {}
        for path in self._folder.glob("*.json") if self._folder else ():
            with suppress(OSError):
                if _name(data := path.read_bytes()) == path.name:
                    saved = json.loads(data)
                    if last_changes(saved["modules"]) == saved["modules"]:
                        results |= from_plain(saved["results"])
        return results

    def add(self, results: dict[int, Any]) -> None:
        self._unsaved |= results
        if monotonic() >= self._due:
            self._save()

    def close(self) -> None:
        self._save()

    def _save(self) -> None:
        results, self._unsaved, self._due = self._unsaved, {}, monotonic() + _SAVE_SECONDS
        if not (self._folder and results):
            return
        try:
            data = json.dumps({"modules": own_modules(), "results": to_plain(results)}).encode()
        except TypeError:  # They are computed again.
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self._folder / _name(data), data)


def checkpoints_for(*loop: Any) -> Checkpoints:
    """They are found by the loop's content, which covers files that no parameter names."""
    if not (root := os.environ.get(CHECKPOINTS_VARIABLE)):
        return Checkpoints(None)
    try:
        return Checkpoints(Path(root, fingerprint(loop)[:32]))
    except Exception:  # Pickling, which is how joblib hashes, fails in many ways, as on a lambda.
        return Checkpoints(None)


def write_atomically(path: Path, data: bytes) -> None:
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        unfinished.write_bytes(data)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _name(data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()[:32]}.json"
