"""A k-d tree over the nodes' sketches, whose boxes rule out whole regions of the map."""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.jit import kernel

GROUP = 4  # nodes measured at once, whose running sums fill half of AVX2's registers
_LEAF = 16  # most nodes in a leaf


class Tree(NamedTuple):
    """Cells are numbered as in a heap: the root is 1, and cell c splits into 2c and 2c + 1."""

    node: Ints  # (nodes,) the node at each place
    points: Floats  # (nodes padded to whole groups, dims) sketches, by place
    norms: Floats  # (padded nodes,) their squared norms
    rests: Floats  # (groups,) the largest last dimension in each group
    span: Ints  # (cells, 2) each cell's first place, and the one after its last
    low: Floats  # (cells, dims)
    high: Floats  # (cells, dims)
    axis: Ints  # (cells,) the dimension that a cell is split on


def build(points: Floats, split: bool = True) -> Tree:
    """Without `split` the root is the only leaf, and a search measures every node."""
    size, dims = points.shape
    cells = 2 << ((size - 1) // _LEAF).bit_length() * split
    tree = Tree(
        np.arange(size, dtype=np.int32),
        np.empty((size + -size % GROUP, dims), np.float32),
        np.empty(size + -size % GROUP, np.float32),
        np.empty(-(-size // GROUP), np.float32),
        np.zeros((cells, 2), np.int32),
        np.full((cells, dims), np.inf, np.float32),
        np.full((cells, dims), -np.inf, np.float32),
        np.zeros(cells, np.int32),
    )
    tree.span[1, 1] = size
    _split(points, tree)
    tree.points[:size] = points[tree.node]
    tree.points[size:] = tree.points[size - 1]
    np.vecdot(tree.points, tree.points, out=tree.norms)
    tree.points[:, -1].reshape(-1, GROUP).max(axis=1, out=tree.rests)
    return tree


@kernel
def _split(points: Floats, tree: Tree) -> None:
    node, span, low, high, axis = tree.node, tree.span, tree.low, tree.high, tree.axis
    for cell in range(1, len(span)):
        start, stop = span[cell, 0], span[cell, 1]
        lowest, highest = low[cell], high[cell]
        for place in range(start, stop):
            point = points[node[place]]
            for j in range(len(point)):
                lowest[j] = point[j] if point[j] < lowest[j] else lowest[j]
                highest[j] = point[j] if point[j] > highest[j] else highest[j]
        if 2 * cell < len(span):
            widest = 0
            for j in range(len(lowest)):
                if highest[j] - lowest[j] > highest[widest] - lowest[widest]:
                    widest = j
            axis[cell] = widest
            middle = start + (stop - start + GROUP) // (2 * GROUP) * GROUP
            _partition(points[:, widest], node, start, middle, stop - 1)
            span[2 * cell, 0], span[2 * cell, 1] = start, middle
            span[2 * cell + 1, 0], span[2 * cell + 1, 1] = middle, stop


@kernel
def _partition(key: Floats, node: Ints, first: int, middle: int, last: int) -> None:
    """Hoare's selection: no key before `middle` is larger than a key from there on."""
    while first < last:
        pivot, left, right = key[node[middle]], first, last
        while left <= right:
            while key[node[left]] < pivot:
                left += 1
            while key[node[right]] > pivot:
                right -= 1
            if left <= right:
                node[left], node[right] = node[right], node[left]
                left, right = left + 1, right - 1
        if right < middle:
            first = left
        if middle < left:
            last = right


@kernel
def _find_leaves(points: Floats, tree: Tree, leaf: Ints) -> None:
    leaves = len(tree.span) // 2
    while leaf[0] < leaves:  # A level at a time, so that the rows' descents overlap in the CPU.
        for i in range(len(points)):
            cell = leaf[i]
            axis = tree.axis[cell]
            leaf[i] = 2 * cell + (points[i, axis] > tree.high[2 * cell, axis])


def queue(points: Floats, tree: Tree, hints: Ints | None) -> Ints:
    """Rows in an order that brings similar ones together.

    That is by the place of their hinted nodes, such as earlier winners, or else by the leaves
    that they fall in.
    """
    if len(tree.span) == 2:  # With no boxes to gain from, reading memory in order is quickest.
        return np.arange(len(points))
    if hints is None:
        key: Ints = np.ones(len(points), np.int32)
        _find_leaves(points, tree, key)
    else:
        place = np.empty_like(tree.node)
        place[tree.node] = np.arange(len(place)) >> (len(place) >> 16).bit_length()
        key = place[hints]
    return np.argsort(key.astype(np.uint16), kind="stable")  # a radix sort
