"""The exact winner search: sketches narrow the nodes down, and true distances decide.

Sketches only rule nodes out, with room for rounding, and ties go to the lowest node. So a row's
winner does not depend on the sketch, on the other rows or on the number of threads.
"""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.angles import collect_angles
from somscope.compute.cpu.candidates import (
    ALLOWANCE,
    LIMIT,
    MASKED_ANGLES,
    NORM,
    REST,
    SIZES,
    SQUARES,
    Packet,
    collect,
    new_packet,
)
from somscope.compute.cpu.distance import CORRELATION, mismatch, to_distance
from somscope.compute.cpu.jit import inline, kernel
from somscope.compute.cpu.lanes import (
    LANES,
    add_size,
    at_most,
    least,
    load,
    lowest_bit,
    prefetch,
    splat,
    store,
)
from somscope.compute.cpu.tree import GROUP, Tree, queue
from somscope.compute.shard import Nearest

_MOST_LINES = 12


class Rules(NamedTuple):
    """How sketches relate to true mismatches."""

    metric: int
    mode: int  # see `candidates`
    unit: float  # a mismatch times this is in the sketches' units
    rounding: float  # the error of a bound, as a share of the row's own squared norm
    partial: bool  # the last dimension is the norm of what the sketch leaves out


class Work(NamedTuple):
    """What a search cost, as the share of all pairs of a row and a node that were measured."""

    sketched: float
    true: float


def winners_only(winner: Ints, nodes: Floats) -> Nearest:
    """Room for a search that needs no distances, and so can skip most true ones."""
    return Nearest(winner, np.empty(0, nodes.dtype), np.empty(0, np.int32))


def search(
    samples: Floats,
    points: Floats,
    hints: Ints | None,
    nodes: Floats,
    tree: Tree,
    rules: Rules,
    out: Nearest,
) -> Work:
    """Fill `out` for a chunk of rows with sketches `points`, skipping its empty arrays."""
    listed = np.empty((LANES, len(tree.points) + 2), np.int32)
    order = queue(points, tree, hints)
    pairs = _search(samples, points, order, nodes, tree, rules, new_packet(tree), listed, out)
    return Work(*(count / (len(samples) * len(nodes)) for count in pairs))


@inline
def _fetch(row: Floats) -> None:
    """Rows are taken out of order, so the CPU has to be told which come next."""
    for line in range(min(len(row) * row.itemsize // 64 + 2, _MOST_LINES)):
        prefetch(row, line)


@inline
def _gather(points: Floats, rows: Ints, coming: Ints, rules: Rules, packet: Packet) -> None:
    """Transpose the rows into the packet. A short packet repeats its last row."""
    for lane in range(LANES):
        if lane < len(coming):
            _fetch(points[coming[lane]])
        point = points[rows[min(lane, len(rows) - 1)]]
        if rules.mode == SQUARES:
            for j in range(len(point)):
                packet.points[j, lane] = point[j]
        else:
            for j in range(len(point)):
                present = point[j] == point[j]
                packet.points[j, lane] = point[j] if present else np.float32(0)
                packet.present[j, lane] = present
    norm = x = splat(0)
    for j in range(points.shape[1]):
        x = load(packet.points, j)
        norm = add_size(norm, x) if rules.mode == SIZES else norm + x * x
    store(packet.facts, NORM, norm)
    store(packet.facts, REST, x * splat(4 if rules.partial else 0))
    store(packet.facts, ALLOWANCE, norm * splat(rules.rounding) + splat(1e-30))


@inline
def _list_by_lane(packet: Packet, found: int, size: int, listed: Ints) -> None:
    """List each row's own candidates in `listed[lane, 1:]`, with their number in front."""
    for lane in range(LANES):
        listed[lane, 0] = 0
    bounds, limit = packet.bounds, load(packet.facts, LIMIT)
    for group in range(found):
        first = GROUP * group
        lower = least(load(bounds, first), load(bounds, first + 1))
        lower = least(lower, least(load(bounds, first + 2), load(bounds, first + 3)))
        bits = at_most(lower, limit)
        while bits:
            lane = lowest_bit(bits)
            bits &= bits - 1
            count = listed[lane, 0]
            for member in range(GROUP):
                listed[lane, count + 1] = first + member
                real = packet.groups[group] + member < size
                count += real & (bounds[first + member, lane] <= packet.facts[LIMIT, lane])
            listed[lane, 0] = count


@inline
def _node(packet: Packet, tree: Tree, candidate: int) -> int:
    return tree.node[packet.groups[candidate // GROUP] + candidate % GROUP]  # type: ignore[no-any-return]


@kernel
def _search(
    samples: Floats,
    points: Floats,
    order: Ints,
    nodes: Floats,
    tree: Tree,
    rules: Rules,
    packet: Packet,
    listed: Ints,
    out: Nearest,
) -> tuple[int, int]:
    measure, two = len(out.distance) > 0, len(out.second) > 0
    margin, sketched, taken = 1 + 1e-4 + 4 * rules.rounding, 0, 0
    for start in range(0, len(order), LANES):
        rows = order[start : start + LANES]
        _gather(points, rows, order[start + LANES : start + 2 * LANES], rules, packet)
        if rules.mode == MASKED_ANGLES:
            centered = rules.metric == CORRELATION
            found, measured = collect_angles(packet, tree, two, rules.rounding, centered)
        else:
            found, measured = collect(packet, tree, two, margin, rules.mode)
        sketched += measured * len(rows)
        _list_by_lane(packet, found, len(nodes), listed)
        for lane in range(len(rows)):
            if measure or listed[lane, 0] > 1:
                _fetch(samples[rows[lane]])
        for lane in range(len(rows)):
            i, own = rows[lane], listed[lane, 1 : listed[lane, 0] + 1]
            if len(own) == 1 and len(nodes) > 1 and not measure:
                out.winner[i] = _node(packet, tree, own[0])
                continue
            for c in range(1, len(own)):  # The likeliest goes first, to rule out the others.
                if packet.bounds[own[c], lane] < packet.bounds[own[0], lane]:
                    own[0], own[c] = own[c], own[0]
            winner = second = -1
            best = next_best = limit = np.inf
            for c in range(len(own)):
                if packet.bounds[own[c], lane] > limit:
                    continue
                node = _node(packet, tree, own[c])
                value = mismatch(samples[i], nodes[node], rules.metric)
                taken += 1
                if value < best or (value == best and node < winner):
                    second, next_best, winner, best = winner, best, node, value
                elif value < next_best or (value == next_best and node < second):
                    second, next_best = node, value
                limit = (next_best if two else best) * rules.unit * margin
                limit += packet.facts[ALLOWANCE, lane]
            distance = to_distance(best, samples[i], rules.metric) if measure or not best else best
            if not distance < np.inf:
                winner, second, distance = -1, -1, np.nan
            out.winner[i] = winner
            if measure:
                out.distance[i] = distance
            if two:
                out.second[i] = second
    return sketched, taken
