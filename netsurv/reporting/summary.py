"""summary.json: what a report found, and what it takes to repeat it."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from ..environment import versions
from ..errors import InputError

FOLDER_VARIABLE = "NETSURV_REPORT_FOLDER"

_SUMMARY = "summary.json"
_PACKAGES = (
    "netsurv",
    "lifelines",
    "matplotlib",
    "networkx",
    "numba",
    "numpy",
    "pandas",
    "papermill",
    "scikit-learn",
    "scipy",
    "SurvSet",
)


def start_summary(folder: Path, inputs: Mapping[str, str]) -> None:
    """Leave the inputs' checksums where the notebook's kernel can find them."""
    _write(folder, {"inputs": inputs})


def input_checksums(folder: Path) -> dict[str, str]:
    return _read(folder).get("inputs", {})


def add_result(folder: Path, name: str, value: object) -> None:
    """Called in the kernel; the runner completes the file once the notebook has finished."""
    summary = _read(folder)
    results = summary.get("results", {})
    if name in results:
        raise InputError(f"the result {name!r} is recorded twice")
    _write(folder, {**summary, "results": {**results, name: value}})


def complete_summary(
    folder: Path, notebook: str, parameters: Mapping[str, object], inputs: Mapping[str, str]
) -> None:
    files = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    summary = {
        "generator": "netsurv",
        "notebook": notebook,
        "results": _read(folder).get("results", {}),
        "parameters": parameters,
        "seed": parameters.get("random_state"),
        "versions": {"python": platform.python_version(), **versions(_PACKAGES)},
        "inputs": inputs,
        "files": sorted(files | {_SUMMARY}),
    }
    _write(folder, summary)


def files_written(folder: Path) -> set[Path] | None:
    """The files that netsurv wrote into a report folder, or None if it is no report."""
    try:
        summary = json.loads((folder / _SUMMARY).read_bytes())
    except OSError, ValueError:
        return None
    match summary:
        case {"generator": "netsurv", "files": [*names]}:
            return {folder / name for name in names}
    return None


def checksums(files: Iterable[Path]) -> dict[str, str]:
    digests = {}
    for path in dict.fromkeys(files):
        with path.open("rb") as stream:
            digests[str(path)] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digests


def _read(folder: Path) -> dict[str, Any]:
    path = folder / _SUMMARY
    return json.loads(path.read_bytes()) if path.exists() else {}


def _write(folder: Path, summary: Mapping[str, object]) -> None:
    (folder / _SUMMARY).write_bytes(to_json(summary, indent=2, inf_nan_mode="null") + b"\n")
