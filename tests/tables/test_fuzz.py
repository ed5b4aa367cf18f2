"""Whatever the bytes, reading ends in a table that works or in an InputError."""

import csv
import gzip
import io

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from somscope import InputError
from somscope.tables import Preparation, write_csv
from tests.tables.samples import CLEAN, NAMES, ROWS, parquet, workbook

quick = settings(
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

PIECES = [
    *",;\t |\"'\n\r#%.-+<=(\0\x1f\ufeff\xa0é",
    *(
        "\n",
        "\n",
        "1",
        "2",
        "0.5",
        "1,234",
        "1e308",
        "-999",
        "5 kg",
        "NA",
        "x",
        "a",
        "Total",
        "sep=",
    ),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
grids = st.builds(
    lambda rows, separator: "\n".join(map(separator.join, rows)),
    st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.sampled_from(["", *PIECES[-12:]]), min_size=width, max_size=width)
        )
    ),
    st.sampled_from(",;\t "),
)
SEEDS = [
    CLEAN.encode(),
    CLEAN.encode("utf-16"),
    b"2\n#n a b\n1.5 x north\n2.5 3 south\n",
    b"% 2\n% 3\n% 9 1 1\n% Key a b\n1 2.5 3\n2 4.5 6\n",
    gzip.compress(CLEAN.encode(), mtime=0),
    workbook({"Data": [NAMES, *ROWS]}),
    parquet(pl.DataFrame(ROWS, schema=NAMES, orient="row")),
]
options = st.fixed_dictionaries(
    {},
    optional={
        "separator": st.sampled_from(",; \t.x\x1f"),
        "header_row": st.integers(0, 3),
        "decimal": st.sampled_from(".,"),
        "missing": st.lists(st.sampled_from(PIECES), max_size=2),
        "transpose": st.booleans(),
        "keep_rows": st.booleans(),
    },
)


@st.composite
def damaged(draw):
    data = bytearray(draw(st.sampled_from(SEEDS)))
    for _ in range(draw(st.integers(1, 4))):
        at, new = (
            draw(st.integers(0, len(data))),
            draw(st.binary(max_size=4) | texts.map(str.encode)),
        )
        data[at : at + draw(st.sampled_from([0, len(new), 30]))] = new
    return bytes(data)


def works_or_is_refused(read, content, options):
    try:
        table = read(content, **options)
    except InputError as error:
        assert str(error).endswith(".")  # noqa: PT017
        return
    assert table.rows == table.cells().height > 0
    assert "nan" not in str([column.mean for column in table.summary().columns])
    assert all(len(table.labels(name)[0]) == table.rows for name in table.names())
    write_csv(table.cells(), io.BytesIO())
    if table.names("feature"):
        assert not np.isinf(Preparation.fit(table).apply(table)).any()


@quick
@given(content=texts | grids, options=st.just({}) | options)
def test_any_text(read, content, options):
    works_or_is_refused(read, content, options)


@settings(quick, max_examples=50)
@given(content=damaged())
def test_damaged_files(read, content):
    works_or_is_refused(read, content, {})


def test_a_byte_that_aborts_the_parquet_decoder_is_a_refusal(read, capfd):
    data = parquet(pl.DataFrame({"x": [1, 2, 3] * 20}), compression="uncompressed")
    with pytest.raises(InputError, match="damaged"):
        read(data[:49] + b"\x3b" + data[50:])
    assert capfd.readouterr().err == ""


@quick
@given(
    rows=st.lists(
        st.tuples(st.floats(-1e6, 1e6), st.text("ab ,;\"'\n\t#", max_size=6), st.integers(0, 90)),
        min_size=3,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(read, rows, separator, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([("x", "note", "n"), *rows])
    table = read(file.getvalue(), missing=[], keep_rows=True)
    assert table.numbers("x").tolist() == [row[0] for row in rows]
    notes = table.cells()["note"].fill_null("").str.strip_chars()
    assert notes.to_list() == [row[1].strip() for row in rows]
