"""Decode Parquet files and workbooks in a child process.

Their decoders are native code, which one damaged byte can make panic or abort. Here that ends only
the child, and the caller gets a refusal. The child answers with a line of JSON and then Arrow data.
"""

import json
import os
import subprocess
import sys
from typing import Any, Literal

import polars as pl

from somscope.errors import InputError
from somscope.tables.files import FORMATS
from somscope.tables.frames import read_parquet
from somscope.tables.options import Limits
from somscope.tables.workbooks import read_sheet

_DAMAGED = {
    "parquet": "The Parquet file is damaged or cut short. Copy or write it again.",
    "workbook": f"The file is no workbook, or is damaged or password-protected. {FORMATS}",
}


def decode(
    kind: Literal["parquet", "workbook"], data: bytes, sheet: str | None, limits: Limits
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """What `read_parquet` or `read_sheet` returns."""
    request = json.dumps([kind, sheet, limits.model_dump()]).encode()
    child = subprocess.run(
        [sys.executable, "-P", "-m", __name__],  # -P: import nothing from the current folder.
        input=request + b"\n" + data,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )
    if child.returncode == -9 or b"MemoryError" in child.stderr:
        raise InputError("The table does not fit in memory. Use fewer rows or columns.")
    if child.returncode:
        cause = RuntimeError(child.stderr.decode(errors="replace"))
        raise InputError(_DAMAGED[kind]) from cause
    answer, _, frame = child.stdout.partition(b"\n")
    del child
    facts = json.loads(answer)
    if "refusal" in facts:
        raise InputError(facts["refusal"])
    return pl.read_ipc_stream(frame), facts


def _serve() -> None:
    kind, sheet, sizes = json.loads(sys.stdin.buffer.readline())
    data, limits = sys.stdin.buffer.read(), Limits(**sizes)
    try:
        frame, facts = (
            (read_parquet(data, limits), {})
            if kind == "parquet"
            else read_sheet(data, sheet, limits)
        )
    except InputError as error:
        frame, facts = pl.DataFrame(), {"refusal": str(error)}
    sys.stdout.buffer.write(json.dumps(facts).encode() + b"\n")
    sys.stdout.buffer.write(frame.write_ipc_stream(None).getbuffer())


if __name__ == "__main__":
    _serve()
