"""Walk the tree with a packet of 16 similar rows, and collect the nodes that could win one."""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.jit import inline, tight
from somscope.compute.cpu.lanes import (
    LANES,
    Lanes,
    add_size,
    at_most,
    least,
    load,
    most,
    splat,
    store,
)
from somscope.compute.cpu.tree import GROUP, Tree

# How sketches are compared: by squares or by sizes, and whether missing cells are masked.
SQUARES, MASKED_SQUARES, SIZES, MASKED_SIZES = range(4)
MARGIN = 1 + 1e-4  # a node this near to the limit stays a candidate, for float32's rounding
_DEPTH = 32


class Packet(NamedTuple):
    """One thread's working memory. Every last axis runs over the packet's rows."""

    points: Floats  # (dims, LANES) sketches, 0 where a cell is missing
    present: Floats  # (dims, LANES) 1 or 0
    slack: Floats  # (2, LANES) rounding allowance; 4 × the norm of what the sketch leaves out
    cells: Ints  # (_DEPTH,) a stack of cells to visit
    cell_bounds: Floats  # (_DEPTH, LANES)
    places: Ints  # (nodes,) the candidates
    bounds: Floats  # (nodes, LANES) lower bounds on their mismatch
    limit: Floats  # (1, LANES) no winner's bound is above it


def new_packet(tree: Tree) -> Packet:
    size, dims = tree.points.shape

    def lanes(count: int) -> Floats:
        """Aligned to cache lines, which a vector would otherwise straddle."""
        block = np.zeros((count + 1) * LANES, np.float32)
        start = -block.ctypes.data // 4 % LANES
        return block[start : start + count * LANES].reshape(count, LANES)

    cells, places = np.empty(_DEPTH, np.int32), np.empty(size, np.int32)
    return Packet(
        lanes(dims), lanes(dims), lanes(2), cells, lanes(_DEPTH), places, lanes(size), lanes(1)
    )


@inline
def _add(total: Lanes, x: Lanes, present: Lanes, w: Lanes, mode: int) -> Lanes:
    gap = x - w * present if mode & 1 else x - w
    return add_size(total, gap) if mode & 2 else total + gap * gap


@inline
def _sum_group(packet: Packet, points: Floats, place: int, mode: int) -> tuple[Lanes, ...]:
    a = b = c = d = splat(0)
    for j in range(points.shape[1]):
        x, present = load(packet.points, j), load(packet.present, j)
        a = _add(a, x, present, splat(points[place, j]), mode)
        b = _add(b, x, present, splat(points[place + 1, j]), mode)
        c = _add(c, x, present, splat(points[place + 2, j]), mode)
        d = _add(d, x, present, splat(points[place + 3, j]), mode)
    return a, b, c, d


@inline
def _sum_boxes(packet: Packet, tree: Tree, cell: int, mode: int) -> tuple[Lanes, Lanes]:
    """Lower bounds for a cell and the next one: each row's mismatch to the box's nearest point."""
    a = b = splat(0)
    for j in range(tree.low.shape[1]):
        x, present = load(packet.points, j), load(packet.present, j)
        near = least(most(x, splat(tree.low[cell, j])), splat(tree.high[cell, j]))
        a = _add(a, x, present, near, mode)
        near = least(most(x, splat(tree.low[cell + 1, j])), splat(tree.high[cell + 1, j]))
        b = _add(b, x, present, near, mode)
    return a, b


@inline
def _count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & (bits - 1), count + 1
    return count


@inline
def _walk(packet: Packet, tree: Tree, two: bool, mode: int) -> int:
    allowance, left_out = load(packet.slack, 0), load(packet.slack, 1)
    best = next_best = limit = splat(np.inf)
    found, depth = 0, 1
    packet.cells[0] = 1
    store(packet.cell_bounds, 0, splat(0))
    while depth:
        depth -= 1
        cell = packet.cells[depth]
        if not at_most(load(packet.cell_bounds, depth), limit):
            continue
        if 2 * cell < len(tree.span):
            # The child that is nearer for most rows goes on top, to bring the limit down early.
            left, right = _sum_boxes(packet, tree, 2 * cell, mode)
            left_first = int(_count_bits(at_most(left, right)) > _count_bits(at_most(right, left)))
            packet.cells[depth + left_first] = 2 * cell
            packet.cells[depth + 1 - left_first] = 2 * cell + 1
            store(packet.cell_bounds, depth + left_first, left)
            store(packet.cell_bounds, depth + 1 - left_first, right)
            depth += 2
            continue
        stop = tree.span[cell, 1]
        for first in range(tree.span[cell, 0], stop, GROUP):
            a, b, c, d = _sum_group(packet, tree.points, first, mode)
            if not at_most(least(least(a, b), least(c, d)), limit):
                continue
            group = found
            store(packet.bounds, group, a)
            store(packet.bounds, group + 1, b)
            store(packet.bounds, group + 2, c)
            store(packet.bounds, group + 3, d)
            for place in range(first, min(first + GROUP, stop)):
                lower = load(packet.bounds, group + place - first)
                upper = lower + left_out * splat(tree.points[place, -1])
                next_best, best = least(next_best, most(best, upper)), least(best, upper)
                packet.places[found] = place
                found += 1
            limit = (next_best if two else best) * splat(MARGIN) + allowance
    store(packet.limit, 0, limit)
    return found


@tight
def collect(packet: Packet, tree: Tree, two: bool, mode: int) -> int:
    """Fill the packet's `places`, `bounds` and `limit`, and return the number of candidates.

    With `two`, the candidates also include each row's second-nearest node.
    """
    # Each call is compiled with its own constant mode.
    if mode == SQUARES:
        return _walk(packet, tree, two, SQUARES)
    if mode == MASKED_SQUARES:
        return _walk(packet, tree, two, MASKED_SQUARES)
    return _walk(packet, tree, two, MASKED_SIZES)
