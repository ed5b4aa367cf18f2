import csv
import io

import polars as pl
import pytest

from somscope.tables import write_csv


def written(frame, **options):
    file = io.BytesIO()
    write_csv(frame, file, **options)
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
@pytest.mark.parametrize(
    "text",
    ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "\uff1d1", "-1\n=2", '=A("x,y")'],
)
def test_formulas_are_defused_in_cells_and_names(text, dtype):
    frame = pl.DataFrame({text: [text], f"'{text}": ["x"]}).cast(dtype)
    assert written(frame) == [[f"'{text}"] * 2, [f"'{text}", "x"]]


@pytest.mark.parametrize(
    "text",
    ["-5", "-1.5e-3", "+7", "-3,5", "-1,234.5", "-5%", "-$5", "-", "0001", "a=b", 'a "b", c'],
)
def test_other_text_is_untouched(text):
    assert written(pl.DataFrame({"a": [text], "b": [-2.5]}), header=False) == [[text, "-2.5"]]


def test_original_cells_survive_reading_and_writing(read, tmp_path):
    content = 'id,amount,note\n0001,"1,200",\n0002,-999,"a, b"\n0003,NA, padded\n'
    write_csv(read(content).cells(), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == content
