"""The text formats of other SOM programs, whose first lines describe the rest."""

import re

import polars as pl

from somscope.tables.context import Context
from somscope.tables.options import Role

_ESOM_ROLES: dict[str, Role] = {"9": "id", "0": "ignored", "3": "label"}
_SOM_PAK = re.compile(r"([1-9]\d{0,5})(?:\s+(?:hexa|rect)\b.*)?")


def as_plain_table(lines: pl.Series, context: Context) -> pl.Series:
    """Rewrite an ESOM .lrn or SOM_PAK .dat file, line for line. Other text stays as it is."""
    head = [line.strip() for line in lines.head(200)]
    content = [at for at, line in enumerate(head) if line and not line.startswith("#")]
    if len(content) > 4 and all(head[at].startswith("%") for at in content[:4]):
        count, _, types, names = (head[at][1:].strip() for at in content[:4])
        if count.isdecimal() and re.fullmatch(r"[0139](?:\s+[0139])*", types):
            tabbed = head[content[4]].count("\t") == names.count("\t") == len(types.split()) - 1
            context.resolve(separator="\t" if tabbed else " ", header_row=content[3] + 1)
            roles = enumerate(map(_ESOM_ROLES.get, types.split()))
            context.declared |= {at: role for at, role in roles if role}
            return lines.scatter(list(range(content[3] + 1)), [""] * content[3] + [names])
    if len(content) > 1 and (match := _SOM_PAK.fullmatch(head[content[0]])):
        size, rows = int(match[1]), [head[at].split() for at in content[1:]]
        if size > 1 and all(len(row) >= size for row in rows):
            return _som_pak(lines, head[: content[1]], content[0], size, context)
    return lines


def _som_pak(
    lines: pl.Series, head: list[str], first: int, size: int, context: Context
) -> pl.Series:
    """A row has `size` values, with x for a missing one, and then any number of labels."""
    listings = (line.split()[1:] for line in head if line.startswith(("#n ", "#n\t", "#att")))
    names = next((names for names in listings if len(names) >= size), [""] * size)[:size]
    line = pl.first().str.strip_chars()
    cells = line.str.replace_all(r"\s+", " ").str.replace_all('"', "").str.split(" ")
    values = cells.list.head(size).list.eval(pl.element().replace("x", "")).list.join("\t")
    label = cells.list.slice(size).list.join(" ")
    is_row = ~line.str.starts_with("#") & (pl.int_range(pl.len()) > first)
    rows = lines.to_frame().select(
        row=pl.when(is_row).then(values), label=pl.when(is_row).then(label)
    )
    text = rows["row"]
    if (rows["label"] != "").any():
        text, names = text + "\t" + rows["label"], [*names, "label"]
        context.declared[size] = "label"
    context.resolve(separator="\t", header_row=first + 1)
    names = [name or f"column_{at}" for at, name in enumerate(names, 1)]
    return text.fill_null("").scatter(first, "\t".join(names))
