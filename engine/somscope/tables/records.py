"""Rows of cells, each held as one string.

One string a row takes little more memory than the file, and costs the same to split whether the
table is long or wide.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, SupportsInt

import numpy as np
import polars as pl

from somscope.arrays import Bools, Ints
from somscope.tables.blocks import over_blocks

JOINT = "\x1f"  # ASCII's unit separator joins cells that may hold the file's own separator.


def joined(cells: Iterable[str]) -> str:
    return JOINT.join([cell.replace(JOINT, " ") for cell in cells])


@dataclass(frozen=True)
class Records:
    text: pl.Series
    joint: str
    lines: Ints  # where each record starts in the file, counted from 1
    widths: Ints  # how many cells each has

    @classmethod
    def of(cls, text: pl.Series, joint: str, lines: Ints | None = None) -> Self:
        joints = over_blocks(
            lambda rows: text[rows].str.count_matches(joint, literal=True).to_numpy(), len(text), 8
        )
        lines = np.arange(1, len(text) + 1) if lines is None else lines
        return cls(text, joint, lines, np.concatenate(joints).astype(np.int32) + 1)

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, rows: slice | Ints) -> Self:
        return type(self)(self.text[rows], self.joint, self.lines[rows], self.widths[rows])

    def without(self, unwanted: Bools) -> Self:
        return self[np.flatnonzero(~unwanted)] if unwanted.any() else self

    def cells(self, row: SupportsInt) -> list[str]:
        """One record's cells, trimmed."""
        return [cell.strip() for cell in self.text[int(row)].split(self.joint)]

    def flat(self) -> pl.Series:
        """Every cell, row after row."""
        return self.text.str.split(self.joint).explode(empty_as_null=False)

    def matches(self, pattern: str) -> Bools:
        """Which records match a regular expression, in which `¦` stands for the joint."""
        return self.text.str.contains(pattern.replace("¦", escaped(self.joint))).to_numpy()

    def fitted(self, width: int) -> Self:
        """Every record cut or padded to `width` cells."""
        uneven = np.flatnonzero(self.widths != width)
        if not len(uneven):
            return self
        cut = self.text[uneven].str.split(self.joint).list.head(width).list.join(self.joint)
        lacking, which = np.unique(width - self.widths[uneven], return_inverse=True)
        even = cut + pl.Series([self.joint * count for count in lacking]).gather(which)
        text = self.text.clone().scatter(uneven, even)
        return replace(self, text=text, widths=np.full(len(self), width))

    def pick(self, columns: Sequence[int]) -> pl.DataFrame:
        """Some columns' cells. The records must be equally wide."""
        last = max(columns, default=0)

        def split(rows: slice) -> pl.DataFrame:
            return (
                self.text[rows].str.split_exact(self.joint, last).struct.unnest()[:, list(columns)]
            )

        return pl.concat(over_blocks(split, len(self), min(last + 1, 50)))

    def transposed(self) -> Self:
        height, width = len(self), int(self.widths.max())
        order = np.arange(height * width).reshape(height, width).T.ravel()
        flat = self.fitted(width).flat().gather(order)
        return self.of(flat.reshape((width, height)).arr.join(self.joint), self.joint)


def escaped(char: str) -> str:
    """A character as polars' regular expressions take it, inside or outside brackets."""
    return f"\\x{{{ord(char):x}}}"
