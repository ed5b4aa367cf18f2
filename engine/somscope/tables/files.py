"""From a file to its bytes, its format and its text. The content decides, never the name."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import chardet

from somscope.errors import InputError
from somscope.tables.options import Limits
from somscope.tables.wording import quoted

Format = Literal["text", "workbook", "parquet"]

FORMATS = "Give a CSV or other text table (plain or gzipped), a workbook or a Parquet file."
_STEP = 2**16
# Text that would otherwise be taken for a broken table.
_OTHER = re.compile(
    rb'(?P<a_PDF>%PDF-)|(?P<JSON>[\s\[]{0,99}\{\s*")'
    rb"|(?P<HTML_or_XML>\s{0,99}<(?i:!doctype|html|table|\?xml))"
)


def check_size(size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        raise InputError(
            f"The table unpacks to more than the limit of {limits.unpacked_bytes:,} bytes. "
            "Use fewer rows or columns, or raise the limit on unpacked size."
        )


def check_columns(count: int, limits: Limits) -> None:
    if count > limits.columns:
        raise InputError(
            f"The table has {count:,} columns, more than the limit of {limits.columns:,}. "
            "Use fewer columns, or raise the limit on columns."
        )


def read_bytes(path: Path, limits: Limits) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        check_size(path.stat().st_size, limits)
        data = path.read_bytes()
        if not data.startswith(b"\x1f\x8b"):
            return data
        with gzip.open(io.BytesIO(data)) as unpacked:
            # Measure first, so that a file past the limit is refused without being held.
            size = unpacked.seek(limits.unpacked_bytes + 1)
            check_size(size, limits)
            unpacked.seek(0)
            return unpacked.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short. Copy or pack it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def format_of(data: bytes) -> Format:
    if other := _OTHER.match(data):
        kind = (other.lastgroup or "").replace("_", " ")
        raise InputError(f"The file is {kind}, which is not read. {FORMATS}")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    return "parquet" if data.startswith(b"PAR1") and b"\0" in data[:_STEP] else "text"


def to_utf8(data: bytes, encoding: str | None, notices: list[str]) -> tuple[bytes, str]:
    """The text as UTF-8 with no byte-order mark, and the encoding that it had."""
    if encoding is None and data.isascii() and b"\0" not in data:
        return data, "utf-8"
    # Only what is not ASCII tells encodings apart, and it may come late in the file.
    steps = range(0, len(data), _STEP)
    start = next((at for at in steps if not data[at : at + _STEP].isascii()), 0)
    used = encoding or chardet.detect(data[start:][: 4 * _STEP], prefer_superset=True)["encoding"]
    try:
        text = data.decode(used).encode() if used else b"\0"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not {used} text. Set the encoding, or save the file as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"The encoding cannot be {quoted(used or '')}. Use one such as utf-8 or windows-1252."
        ) from None
    if used is None or text.count(b"\0") > len(text) / 10:
        raise InputError(f"The file is binary, not a table. {FORMATS}")
    if encoding is None and not used.lower().startswith("utf") and not text.isascii():
        notices.append(f"Read the text as {used}. If letters look wrong, set the encoding.")
    # Fixed-width exports pad text with NULs.
    return text.removeprefix("\ufeff".encode()).replace(b"\0", b""), used.lower()


@contextmanager
def refusing(message: str) -> Iterator[None]:
    """Turn whatever a native parser raises on a damaged file, panics included, into a refusal."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise InputError(message) from error
