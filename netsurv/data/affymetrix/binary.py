"""The bytes of CEL and CDF files, read so that no size in a header is taken on trust."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...errors import InputError
from ..formats.files import damaged, open_bytes, open_stream

MAX_FILE_BYTES = 300_000_000
MAX_CELLS = 10_000_000


class Cursor:
    """A position in binary data. Reading outside the data raises ValueError."""

    def __init__(self, data: bytes, byte_order: str, position: int = 0) -> None:
        self.data = data
        self.byte_order = byte_order
        self.position = position

    def take(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        require(0 <= start <= self.position <= len(self.data))
        return self.data[start : self.position]

    def numbers(self, layout: str) -> tuple[int, ...]:
        """The fields of a `struct` layout."""
        layout = self.byte_order + layout
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def integer(self) -> int:
        return self.numbers("i")[0]

    def count(self, most: int) -> int:
        count = self.integer()
        require(0 <= count <= most)
        return count

    def string(self, character_bytes: int = 1) -> bytes:
        """A string that follows its length."""
        return self.take(self.integer() * character_bytes)

    def array(self, dtype: DTypeLike, count: int) -> NDArray[Any]:
        return np.frombuffer(self.take(np.dtype(dtype).itemsize * count), dtype)


def require(condition: object) -> None:
    """Inside `reading`, report the file as damaged unless the condition holds."""
    if not condition:
        raise ValueError


def setting(text: bytes, key: str) -> bytes:
    """The value in the first `key=value` line."""
    found = re.search(rb"^%b=([^\r\n]*)" % key.encode(), text, re.MULTILINE)
    if not found:
        raise ValueError
    return found[1].strip()


def checked_shape(file: Path, columns: int, rows: int) -> tuple[int, int]:
    if min(columns, rows) < 1 or columns * rows > MAX_CELLS:
        raise InputError(
            f"{file.name} claims {columns:,} x {rows:,} cells, where a chip has from 1 to "
            f"{MAX_CELLS:,}: its header is damaged, so fetch it again."
        )
    return columns, rows


@contextmanager
def reading(file: Path, first_bytes: int | None = None) -> Iterator[bytes]:
    """A file's content, or its start. A failure to read or parse it becomes `InputError`."""
    remedy = "use the binary form of the file"
    with open_stream(file) if first_bytes else open_bytes(file, MAX_FILE_BYTES, remedy) as stream:
        data = stream.read(first_bytes or -1)
    try:
        yield data
    except InputError:
        raise
    except ValueError, OverflowError:
        raise damaged(file) from None
