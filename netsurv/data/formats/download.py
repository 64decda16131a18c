"""Files named by a path or by a web address. Downloads are checked and cached."""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pooch
import requests
from tqdm import tqdm

from ...errors import InputError
from .files import MAX_TABLE_BYTES, FilePath

CACHE_VARIABLE = "NETSURV_CACHE"

_RETRIES = 2
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
_WORTH_RETRYING = (408, 429)  # besides the server's own failures, 500 and above
_WEB_PAGE = re.compile(rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])", re.IGNORECASE)

Check = Callable[[Path], str | None]
"""Says what is wrong with a file that has just arrived, if anything."""


class NotOnServer(InputError):
    """The server has no file at the address."""


class _Damaged(ValueError):
    """What arrived is not the whole file; another attempt may do better."""


class _Hopeless(Exception):
    """A failure that pooch must not retry, as it does every ValueError."""


class _Absent(_Hopeless):
    """Becomes `NotOnServer`, which as a ValueError would be retried."""


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[A-Za-z][\w+.-]+://", source) is not None


def source_name(source: object) -> str:
    """What to call a source in messages."""
    if is_url(source):
        return PurePosixPath(str(source).partition("#")[0]).name
    if isinstance(source, str | os.PathLike):
        return Path(source).name
    return "the CEL files" if isinstance(source, list | tuple) else f"the {type(source).__name__}"


def local_file(
    source: FilePath,
    sha256: str | None = None,
    max_bytes: int = MAX_TABLE_BYTES,
    check: Check | None = None,
) -> Path:
    """The file at a path, or the cached copy of an http(s) address, fetched on first use.

    An address may carry its checksum, as `https://host/file#sha256=...`. A download is kept
    only if `check` finds no fault; the default refuses web pages and empty files.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or a web address, not a {type(source).__name__}.")
    if is_url(source):
        url, _, fragment = str(source).partition("#")
        attached = fragment.removeprefix("sha256=") if fragment else None
        return _download(url, _checksum(sha256, attached), max_bytes, check or _not_data)
    path, expected = Path(source).expanduser(), _checksum(sha256)
    if expected and path.is_file() and (found := pooch.file_hash(str(path))) != expected:
        raise InputError(
            f"{path.name} has SHA-256 {found}, not {expected}: check the file and the checksum."
        )
    return path


def is_cached(url: str) -> bool:
    return os.path.isfile(_cache_folder() / _cache_name(url))


def _cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("netsurv")).expanduser()


def _checksum(*given: str | None) -> str | None:
    distinct = {str(text).lower() for text in given if text is not None}
    if len(distinct) > 1 or not all(re.fullmatch("[0-9a-f]{64}", text) for text in distinct):
        raise InputError(
            "Give one SHA-256 checksum of 64 hexadecimal digits, as sha256= or at the end of the "
            "address as #sha256=..."
        )
    return next(iter(distinct), None)


def _download(url: str, sha256: str | None, max_bytes: int, check: Check) -> Path:
    name, folder = _cache_name(url), _cache_folder()
    cache = pooch.Pooch(folder, "", {name: sha256}, {name: url}, retry_if_failed=_RETRIES)
    pooch.get_logger().setLevel("WARNING")
    try:
        # pooch writes to a temporary file, and gives it its name only once the checksum holds.
        return Path(cache.fetch(name, downloader=partial(_fetch, max_bytes=max_bytes, check=check)))
    except _Absent as error:
        raise NotOnServer(f"Cannot download {url}: {error}.") from None
    except _Damaged as error:
        reason = f"{error}; check the address, or try again later"
    except _Hopeless as error:
        reason = str(error)
    except requests.HTTPError as error:
        reason = f"{error}; try again later"
    except requests.RequestException as error:
        reason = f"the connection failed ({type(error).__name__}); check the address and network"
    except ValueError:
        reason = f"its SHA-256 is not {sha256}; check the address and the checksum"
    except OSError as error:
        reason = f"cannot write to {folder} ({error.strerror}); set {CACHE_VARIABLE} to a folder"
    raise InputError(f"Cannot download {url}: {reason}.")


def _cache_name(url: str) -> str:
    """Unique to the address, and ending like it, since the suffix tells the format."""
    try:
        requests.Request("GET", url).prepare()
        parts = urlsplit(url)
    except ValueError:
        raise InputError(f"{url} is not a valid web address.") from None
    if parts.scheme not in ("http", "https"):
        raise InputError(f"Cannot download {url}: give an http or https address, or a path.")
    ending = re.sub(r"[^A-Za-z0-9.-]", "_", PurePosixPath(parts.path).name)[-100:]
    return f"{hashlib.sha256(url.encode()).hexdigest()[:16]}-{ending}"


def _fetch(url: str, target: str, _cache: pooch.Pooch, max_bytes: int, check: Check) -> None:
    _stream(url, target, max_bytes)
    if fault := check(Path(target)):
        raise _Damaged(fault)
    if urlsplit(url).path.lower().endswith(".gz"):
        _confirm_gzip(target, max_bytes)


def _not_data(file: Path) -> str | None:
    with file.open("rb") as stream:
        head = stream.read(1000)
    if _WEB_PAGE.match(head):
        return "the server sent a web page, not the file"
    return None if head else "the server sent an empty file"


def _confirm_gzip(file: str, max_bytes: int) -> None:
    """Without a Content-Length, only gzip's closing checksum shows that nothing was lost."""
    try:
        with gzip.open(file) as stream:
            while stream.read(16 * _CHUNK_BYTES):
                _refuse_beyond(max_bytes, stream.tell())
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise _Damaged("the file arrived cut short or is not gzipped") from None


def _refuse_beyond(max_bytes: int, size: int) -> None:
    if size > max_bytes:
        raise _Hopeless(f"it is larger than the limit of {max_bytes / 1e6:,g} MB")


def _stream(url: str, target: str, max_bytes: int) -> None:
    as_stored = {"Accept-Encoding": "identity"}
    with requests.get(url, headers=as_stored, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        status = response.status_code
        if status != 200:
            answer = f"the server answered {status} {response.reason}"
            if status >= 500 or status in _WORTH_RETRYING:
                raise requests.HTTPError(answer)
            raise (_Absent if status == 404 else _Hopeless)(f"{answer}; check the address")
        announced = response.raw.length_remaining
        with (
            open(target, "wb") as file,
            tqdm(total=announced, unit="B", unit_scale=True, leave=False, disable=None) as bar,
        ):
            for chunk in response.iter_content(_CHUNK_BYTES):
                bar.update(file.write(chunk))
                _refuse_beyond(max_bytes, max(file.tell(), announced or 0))
