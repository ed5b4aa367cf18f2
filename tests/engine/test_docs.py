import re
from pathlib import Path

from somscope.settings import NAMES

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text()


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, names)
    assert names["rows"]["som_cluster"].len() == 178


def test_every_setting_is_in_the_table():
    first_cells = "".join(line.split("|")[1] for line in PAGE.splitlines() if line.startswith("|"))
    assert [name for name in NAMES if f"`{name}`" not in first_cells] == []
