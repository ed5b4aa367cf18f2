"""Walk the tree with a packet of similar rows, and collect the nodes that could win one."""

from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.jit import aligned, inline, kernel
from somscope.compute.cpu.lanes import (
    LANES,
    Lanes,
    add_size,
    at_most,
    count_bits,
    least,
    load,
    most,
    splat,
    store,
)
from somscope.compute.cpu.tree import GROUP, Tree

# How sketches are compared: by squares, sizes or angles, and whether missing cells are masked.
SQUARES, MASKED_SQUARES, SIZES, MASKED_ANGLES = range(4)
_DEPTH = 32
# The rows of `Packet.facts`. NORM is a sketch's squared norm, or for SIZES the sum of its sizes.
# REST is 4 × the norm of what the sketch leaves out. LIMIT is what no winner's bound is above.
NORM, REST, ALLOWANCE, LIMIT = range(4)


class Packet(NamedTuple):
    """One thread's working memory. Every axis of length LANES runs over the packet's rows."""

    points: Floats  # (dims, LANES) sketches, 0 where a cell is missing
    present: Floats  # (dims, LANES) 1 or 0
    facts: Floats  # (4, LANES)
    cells: Ints  # (_DEPTH,) a stack of cells to visit
    cell_bounds: Floats  # (_DEPTH, LANES)
    groups: Ints  # the first place of each group of candidates
    bounds: Floats  # (GROUP a group, LANES) lower bounds on the candidates' mismatches


def new_packet(tree: Tree) -> Packet:
    size, dims = tree.points.shape
    ends = list(accumulate([0, dims, dims, 4, _DEPTH, size]))
    lanes = aligned(ends[-1], LANES, np.float32)
    points, present, facts, cell_bounds, bounds = (lanes[a:b] for a, b in pairwise(ends))
    cells, groups = np.empty(_DEPTH, np.int32), np.empty(size // GROUP, np.int32)
    return Packet(points, present, facts, cells, cell_bounds, groups, bounds)


@inline
def _add(total: Lanes, x: Lanes, present: Lanes, w: Lanes, mode: int) -> Lanes:
    gap = x - w if mode == SQUARES else x - w * present
    return add_size(total, gap) if mode == SIZES else total + gap * gap


@inline
def _add_node(total: Lanes, x: Lanes, present: Lanes, w: float, mode: int) -> Lanes:
    return total + x * splat(w) if mode == SQUARES else _add(total, x, present, splat(w), mode)


@inline
def _sum_group(packet: Packet, tree: Tree, place: int, mode: int) -> tuple[Lanes, ...]:
    """The packet's mismatches to four nodes. Whole squares take |x|² + |w|² − 2 x·w."""
    a = b = c = d = splat(0)
    for j in range(tree.points.shape[1]):
        x, present = load(packet.points, j), load(packet.present, j)
        a = _add_node(a, x, present, tree.points[place, j], mode)
        b = _add_node(b, x, present, tree.points[place + 1, j], mode)
        c = _add_node(c, x, present, tree.points[place + 2, j], mode)
        d = _add_node(d, x, present, tree.points[place + 3, j], mode)
    if mode != SQUARES:
        return a, b, c, d
    norm, two = load(packet.facts, NORM), splat(2)
    return (
        norm + splat(tree.norms[place]) - two * a,
        norm + splat(tree.norms[place + 1]) - two * b,
        norm + splat(tree.norms[place + 2]) - two * c,
        norm + splat(tree.norms[place + 3]) - two * d,
    )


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
def _walk(packet: Packet, tree: Tree, two: bool, margin: float, mode: int) -> tuple[int, int]:
    allowance, left_out = load(packet.facts, ALLOWANCE), load(packet.facts, REST)
    best = next_best = limit = splat(np.inf)
    found, measured, depth = 0, 0, 1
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
            left_first = int(count_bits(at_most(left, right)) > count_bits(at_most(right, left)))
            packet.cells[depth + left_first] = 2 * cell
            packet.cells[depth + 1 - left_first] = 2 * cell + 1
            store(packet.cell_bounds, depth + left_first, left)
            store(packet.cell_bounds, depth + 1 - left_first, right)
            depth += 2
            continue
        for place in range(np.uint32(tree.span[cell, 0]), np.uint32(tree.span[cell, 1]), GROUP):
            a, b, c, d = _sum_group(packet, tree, place, mode)
            store(packet.bounds, GROUP * found, a)
            store(packet.bounds, GROUP * found + 1, b)
            store(packet.bounds, GROUP * found + 2, c)
            store(packet.bounds, GROUP * found + 3, d)
            packet.groups[found] = place
            lower = least(least(a, b), least(c, d))
            found += at_most(lower, limit) != 0  # with no branch, which would be hard to predict
            upper = lower + left_out * splat(tree.rests[place // GROUP])
            next_best, best = least(next_best, most(best, upper)), least(best, upper)
            limit = (next_best if two else best) * splat(margin) + allowance
            measured += GROUP
    store(packet.facts, LIMIT, limit)
    return found, measured


@kernel
def collect(packet: Packet, tree: Tree, two: bool, margin: float, mode: int) -> tuple[int, int]:
    """Fill the packet's `groups`, `bounds` and LIMIT. Returns the groups found and nodes measured.

    With `two`, the candidates also include each row's second-nearest node.
    """
    # Each call is compiled with its own constant mode.
    if mode == SQUARES:
        return _walk(packet, tree, two, margin, SQUARES)
    if mode == MASKED_SQUARES:
        return _walk(packet, tree, two, margin, MASKED_SQUARES)
    return _walk(packet, tree, two, margin, SIZES)
