"""The shortcut for long files gives the careful way's table, or gives up."""

import numpy as np
import pytest

from somscope import InputError
from somscope.tables import shortcut
from tests.tables.samples import lines

RANDOM = np.random.default_rng(0)
NAMES = ["id", "code", "2020", "2021", "site", "2022"]
ROWS = [
    [f"p{at}", f"{at % 90:03}", *RANDOM.normal(50, 9, 2).round(2).tolist(), "ns"[at % 2], at % 7]
    for at in range(900)
]
HEADER, BEFORE, AFTER = lines([NAMES]), lines(ROWS[:450]), lines(ROWS[450:])
WHOLE = HEADER + BEFORE + AFTER
TOTALS = ",".join(f"{sum(row[at] for row in ROWS):.2f}" for at in (2, 3))


def among(line):
    return f"{HEADER}{BEFORE}{line}\n{AFTER}"


REGULAR = {
    "plain": WHOLE,
    "windows": WHOLE.replace("\n", "\r\n"),
    "tabs, no last line end": WHOLE.replace(",", "\t").rstrip(),
    "title": "Survey\n\n" + WHOLE,
    "units": HEADER + ",,mm,mm,,\n" + BEFORE + AFTER,
    "no header": BEFORE + AFTER,
    "gaps": among("q,,,3,,"),
    "quotes": among('"q, ""r""",001,"1.5",2,"n",'),
    "marker": among("q,NA,-999,2,NA,3"),
}
IRREGULAR = {
    "word": among("q,001,lost,2,n,3"),
    "thousands": among('q,"1,001",1.234,2,n,3'),
    "blank line": among(""),
    "empty row": among(",,,,,"),
    "comment": among("# q,001,1,2,n,3"),
    "repeated header": among(HEADER.strip()),
    "short row": among("q,001,1,2"),
    "long row": among("q,001,1,2,n,3,4"),
    "open quote": among('"q,001,1,2,n,3'),
    "line break": among('"q\nr",001,1,2,n,3'),
    "stray quote": among('5" q,001,1,2,n,3'),
    "total": WHOLE + f"Total,,{TOTALS},,\n",
    "nameless total": WHOLE + f",,{TOTALS},,\n",
    "footnote": WHOLE + "Source: us,,,,,\n",
}


def outcome(read, content):
    try:
        table = read(content)
    except InputError as error:
        return str(error)
    numbers = [table.numbers(name).tobytes() for name in table.names("feature")]
    return table.summary(), table.cells().rows(), numbers


@pytest.mark.parametrize("name", REGULAR | IRREGULAR)
def test_the_shortcut_changes_nothing(read, monkeypatch, name):
    content = (REGULAR | IRREGULAR)[name]
    careful, results, parse = outcome(read, content), [], shortcut.parse_regular
    monkeypatch.setattr(shortcut, "END_BYTES", 6000)
    monkeypatch.setattr(shortcut, "PIECE_BYTES", 8000)
    monkeypatch.setattr(
        shortcut, "parse_regular", lambda *given: results.append(parse(*given)) or results[0]
    )
    assert outcome(read, content) == careful
    assert any(results) == (name in REGULAR)
