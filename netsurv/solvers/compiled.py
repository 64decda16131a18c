"""The Numba settings that every kernel shares."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
from numpy.typing import NDArray

from ..errors import NetsurvError

Array = NDArray[Any]

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


@cache
def _digest(folder: Path) -> str:
    """Of all that a kernel in `folder` may call: its own folder's files, and this one's."""
    files = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:8]


def _private_folder() -> Path:
    """A temporary folder that only this user can write, because Numba runs what it finds there."""
    folder = Path(tempfile.gettempdir(), f"netsurv-kernels-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if folder.is_symlink() or status.st_uid != os.getuid() or status.st_mode & 0o022:
        raise NetsurvError(f"{folder} is not private: set NUMBA_CACHE_DIR to a folder of your own")
    return folder


def _compile[F: Callable[..., Any]](function: F, **options: Any) -> F:
    # Numba's cache misses edits to a callee in another file, so its name carries them all.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
    options |= {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        compiled = numba.njit(**options)(function)
    except RuntimeError:  # Numba can write its cache neither in the package nor in the home folder.
        numba.config.CACHE_DIR = str(_private_folder())  # type: ignore[attr-defined]
        compiled = numba.njit(**options)(function)
    return cast(F, compiled)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls."""
    return _compile(function, cache=True, nogil=True)


def inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that only kernels call and that allocates nothing.

    Without reference counting, passing a tuple of arrays costs no atomic operations.
    """
    return _compile(function, _nrt=False, no_cpython_wrapper=True)
