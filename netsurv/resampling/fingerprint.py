"""Digests that change whenever a result could."""

import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterable
from dis import get_instructions
from functools import cache
from inspect import ismodule
from pathlib import Path
from time import time_ns
from types import CodeType, FunctionType
from typing import Any

from joblib.hashing import NumpyHasher

from ..environment import records

_PACKAGE = Path(__file__).parents[1]
_INSTALLED = re.compile("/(site|dist)-packages/")
_STARTED = time_ns()


@cache
def code_digest() -> str:
    """Of netsurv's source, since a checkout changes while its version number does not."""
    files = sorted(_PACKAGE.rglob("*.py"))
    return fingerprint([hashlib.sha256(path.read_bytes()).digest() for path in files])


def libraries_digest() -> str:
    """Of every installed package."""
    return fingerprint([sys.version, os.environ.get("PYTHONPATH"), records()])


def own_modules() -> dict[str, int | None]:
    """When each imported file of the user's last changed; None if perhaps after its import."""
    covered = (f"{_PACKAGE}{os.sep}", f"{sysconfig.get_path('stdlib')}{os.sep}")
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    changes = last_changes(
        file for file in files if file and not (file.startswith(covered) or _INSTALLED.search(file))
    )
    return {file: time if time < _STARTED else None for file, time in changes.items()}


def last_changes(files: Iterable[str]) -> dict[str, int]:
    # Unlike the time of modification, this one is not carried over by a copy.
    return {file: os.stat(file).st_ctime_ns for file in files if os.path.exists(file)}


def fingerprint(value: Any) -> str:
    """Of the data in `value`, and of whatever of it is defined in the notebook."""
    return _Hasher().hash(value)


class _Hasher(NumpyHasher):
    """A pickle only names a class or function, and would miss the variables that it reads."""

    def __init__(self) -> None:
        super().__init__("sha256")
        self._defined: set[object] = set()

    def save(self, value: Any) -> None:
        in_notebook = isinstance(value, type | FunctionType) and value.__module__ == "__main__"
        if not in_notebook:
            super().save(value)
            return
        super().save(value.__qualname__)
        if value not in self._defined:
            self._defined.add(value)
            super().save(_definition(value))


def _definition(value: Any) -> Any:
    match value:
        case type():
            members = vars(value).items()
            own = {k: v for k, v in members if not k.startswith(("_abc", "__")) or callable(v)}
            return value.__bases__, {name: _definition(member) for name, member in own.items()}
        case FunctionType():
            codes = _nested(value.__code__)
            steps = (step for code in codes for step in get_instructions(code))
            read = (value.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL")
            enclosed = (cell.cell_contents for cell in value.__closure__ or ())
            constants = (c for code in codes for c in code.co_consts if not isinstance(c, CodeType))
            return (
                [(code.co_code, code.co_names) for code in codes],
                [v.__name__ if ismodule(v) else v for v in (*read, *enclosed, *constants)],
                (value.__defaults__, value.__kwdefaults__),
            )
        case property():
            return value.fget
        case staticmethod() | classmethod():
            return value.__func__
    return value


def _nested(code: CodeType) -> list[CodeType]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [code, *(found for each in inner for found in _nested(each))]
