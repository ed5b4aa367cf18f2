import itertools

import pytest

from somscope.tables import ReadOptions, read_table


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file whose name says nothing of its format."""
    numbers = itertools.count()

    def write(content):
        path = tmp_path / f"upload-{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    def read(content, limits=None, **options):
        return read_table(write(content), ReadOptions(**options), limits=limits)

    return read
