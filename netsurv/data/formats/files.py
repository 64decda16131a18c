"""The bytes and the lines of a file, gzipped or not, within a limit on its size."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import SEEK_END, TextIOWrapper
from os import PathLike
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from charset_normalizer import from_bytes

from ...errors import InputError

FilePath = str | PathLike[str]

MAX_TABLE_BYTES = 250_000_000
MAX_LINE_CHARACTERS = 20_000_000
_BLOCK_BYTES = 1 << 20
_IN_MEMORY_BYTES = 32_000_000
_KEEP_LESS = "keep fewer rows, columns or decimals"


def check_size(name: str, size: int, max_bytes: int, remedy: str = _KEEP_LESS) -> None:
    if size > max_bytes:
        raise InputError(
            f"{name} holds more than the limit of {max_bytes // 10**6:,} MB, uncompressed: "
            f"{remedy}."
        )


def starts_with(file: IO[bytes], *signatures: bytes) -> bool:
    start = file.read(8)
    file.seek(0)
    return start.startswith(signatures)


@contextmanager
def open_stream(location: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The file's content as it is read, gzipped or not; failures become `InputError`."""
    try:
        with location.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if starts_with(file, b"\x1f\x8b") else file
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise damaged(location) from None
    except OSError as error:
        raise InputError(f"Cannot read {location}: {error.strerror or error}.") from None


def damaged(location: Path) -> InputError:
    return InputError(f"{location.name} is cut short or damaged: fetch it again.")


@contextmanager
def open_bytes(path: FilePath, max_bytes: int, remedy: str = _KEEP_LESS) -> Iterator[IO[bytes]]:
    """The file's content, decompressed once if it is gzipped; failures become `InputError`."""
    if not isinstance(path, str | PathLike):
        raise InputError(
            f"Expected the path of a file, not a {type(path).__name__}: for tables in memory, "
            "use Cohort or GeneNetwork."
        )
    location = Path(path).expanduser()
    with open_stream(location) as file, ExitStack() as stack:
        if isinstance(file, gzip.GzipFile):
            # On disk if large, so that a file past the limit is refused without filling the memory.
            packed, file = file, stack.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))
            while file.tell() <= max_bytes and (block := packed.read(_BLOCK_BYTES)):
                file.write(block)
        check_size(location.name, file.seek(0, SEEK_END), max_bytes, remedy)
        file.seek(0)
        yield file


@contextmanager
def open_lines(path: FilePath, max_bytes: int = MAX_TABLE_BYTES) -> Iterator[Iterator[str]]:
    """Stream a text file, gzipped or not; failures become `InputError`."""
    with open_bytes(path, max_bytes) as file:
        yield text_lines(Path(path).name, file)


def text_lines(name: str, file: IO[bytes]) -> Iterator[str]:
    """The lines of UTF-8, UTF-16 or Windows-1252 text, each ending in a line feed."""
    not_text = InputError(f"{name} is not a text table: save it as 'CSV UTF-8' or as TSV.")
    # Tables are not prose, so the sample scored as language is kept to nothing: the first
    # encoding that fits every byte wins.
    match = from_bytes(
        file.read(),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise not_text
    file.seek(0)
    with TextIOWrapper(file, match.encoding) as stream:
        del match  # It holds the whole file twice.
        while line := stream.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS or "\0" in line:
                raise not_text
            yield line.removeprefix("\ufeff")
