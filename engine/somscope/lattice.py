"""The geometry of a map: positions, neighbors, wrapping and subdivision."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somscope.arrays import Bools, Floats, Ints

# Steps as (rows down, columns right). On hexagons they are an even row's; an odd row lies half a
# node to the right, so its steps to other rows go one column further.
_HEXAGON_STEPS = ((0, -1), (0, 1), (-1, -1), (-1, 0), (1, -1), (1, 0))
_SQUARE_STEPS = ((0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))


@dataclass(frozen=True)
class Lattice:
    """A grid of nodes, each numbered `row * cols + col`, one unit from its nearest neighbors."""

    rows: int
    cols: int
    hexagonal: bool = False
    toroidal: bool = False

    @property
    def size(self) -> int:
        return self.rows * self.cols

    @property
    def row_spacing(self) -> float:
        return 3**0.5 / 2 if self.hexagonal else 1.0

    @property
    def odd_shift(self) -> float:
        """How far odd rows lie to the right of even ones."""
        return 0.5 if self.hexagonal else 0.0

    @cached_property
    def positions(self) -> Floats:
        """(size, 2): each node's x, which grows with its column, and y, with its row."""
        row, col = np.divmod(np.arange(self.size), self.cols)
        return np.column_stack([col + self.odd_shift * (row % 2), row * self.row_spacing])

    @cached_property
    def neighbors(self) -> Ints:
        """(size, 6 or 8): each node's distinct neighbors, with -1 where it has none."""
        steps = _HEXAGON_STEPS if self.hexagonal else _SQUARE_STEPS
        down, right = np.array(steps, dtype=np.int32).T
        node = np.arange(self.size, dtype=np.int32)[:, None]
        row, col = np.divmod(node, self.cols)
        row, col = row + down, col + right + (row & down & self.hexagonal)
        if not self.toroidal:
            inside = (row >= 0) & (row < self.rows) & (col >= 0) & (col < self.cols)
            return np.where(inside, row * self.cols + col, -1)
        found: Ints = row % self.rows * self.cols + col % self.cols
        if min(self.rows, self.cols) < 3:  # So narrow a torus meets a node from both sides.
            for step in range(len(steps)):
                seen = np.hstack([node, found[:, :step]])
                found[(seen == found[:, [step]]).any(axis=1), step] = -1
        return found

    @property
    def touching(self) -> Ints:
        """(size, 6 or 4): the neighbors that share an edge, which are the steps of a path."""
        return self.neighbors if self.hexagonal else self.neighbors[:, :4]

    def adjacent(self, nodes: Ints, others: Ints) -> Bools:
        """Whether each node neighbors the other at the same index."""
        found = np.zeros(len(nodes), dtype=bool)
        for step in self.neighbors.T:
            found |= step[nodes] == others
        return found

    def gaps(self) -> tuple[Floats, Floats]:
        """The distances along each axis from a source node to a target, wrapped on a torus.

        Returns `down` (2·rows − 1) and `across` (2, 2, 2·cols − 1). The target that lies r rows
        and c columns from the source is at `down[r + rows − 1]` and
        `across[source_row % 2, target_row % 2, c + cols − 1]`.
        """
        down = np.abs(np.arange(1.0 - self.rows, self.rows))
        shift = self.odd_shift * np.array([[0, 1], [-1, 0]])
        across = np.abs(np.arange(1.0 - self.cols, self.cols) + shift[..., None])
        if self.toroidal:
            down = np.minimum(down, self.rows - down)
            across = np.minimum(across, self.cols - across)
        return down * self.row_spacing, across

    def steps(self, down: Floats, across: Floats) -> Floats:
        """The length of the shortest path over `touching` nodes that spans these gaps."""
        rows = np.rint(down / self.row_spacing)
        steps: Floats = rows + np.maximum(across - self.odd_shift * rows, 0)
        return steps

    def as_grid(self, nodes: Floats) -> Floats:
        """(size, features) weights as (rows, cols, features)."""
        return nodes.reshape(self.rows, self.cols, -1)

    def levels(self) -> list["Lattice"]:
        """The lattices that subdivide into this one, from the coarsest to this one."""
        if self.toroidal:
            rows, cols = (max((side + 1) // 2, min(side, 2)) for side in (self.rows, self.cols))
            rows += self.hexagonal and rows % 2
        else:
            rows, cols = self.rows // 2 + 1, self.cols // 2 + 1
        coarser = replace(self, rows=rows, cols=cols)
        return [self] if coarser == self else [*coarser.levels(), self]

    def subdivide(self, weights: Floats, finer: "Lattice") -> Floats:
        """Interpolate (size, features) weights by position onto a finer lattice.

        From M×M squares to (2M−1)×(2M−1), this is eqs. 1–5 of Kusumoto and Takefuji.
        """
        corners, shares = self._surround(finer)
        result = np.zeros((finer.size, weights.shape[1]), dtype=weights.dtype)
        for corner, share in zip(corners, shares.astype(weights.dtype), strict=True):
            result += share[:, None] * weights[corner]
        return result

    def children(self, finer: "Lattice") -> Ints:
        """(size,): the node of a finer lattice at each node's place."""
        corners, shares = finer._surround(self)
        nearest: Ints = corners[shares.argmax(axis=0), np.arange(self.size)]
        return nearest.astype(np.int32)

    def _surround(self, other: "Lattice") -> tuple[Ints, Floats]:
        """The four nodes around each of another lattice's, and their bilinear shares: (4, size)."""
        x, _ = other.positions.T
        other_row = np.arange(other.size) // other.cols
        corners, shares = [], []
        for row, row_share in self._between(other_row * self._scale(other, "rows"), self.rows):
            place = x * self._scale(other, "cols") - self.odd_shift * (row % 2)
            for col, col_share in self._between(place, self.cols):
                corners.append(row * self.cols + col)
                shares.append(row_share * col_share)
        return np.array(corners), np.array(shares)

    def _scale(self, other: "Lattice", axis: str) -> float:
        """This lattice's node spacings in one of the other's, when both cover the same area."""
        open_end = not self.toroidal
        mine, theirs = getattr(self, axis) - open_end, getattr(other, axis) - open_end
        return float(mine / max(theirs, 1))

    def _between(self, place: Floats, count: int) -> list[tuple[Ints, Floats]]:
        if not self.toroidal:
            place = np.clip(place, 0, count - 1)
        low = np.floor(place).astype(np.intp)
        return [(low % count, 1 - (place - low)), ((low + 1) % count, place - low)]
