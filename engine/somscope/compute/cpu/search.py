"""The exact winner search: sketches narrow the nodes down, and true distances decide.

Sketches only rule nodes out, with room for rounding, and ties go to the lowest node. So a row's
winner does not depend on the sketch, on the other rows or on the number of threads.
"""

from typing import NamedTuple

import numpy as np

from somscope.arrays import Floats, Ints
from somscope.compute.cpu.candidates import MARGIN, SIZES, Packet, collect, new_packet
from somscope.compute.cpu.distance import mismatch, to_distance
from somscope.compute.cpu.jit import inline, tight
from somscope.compute.cpu.lanes import LANES, add_size, at_most, load, lowest_bit, splat, store
from somscope.compute.cpu.tree import Tree, queue
from somscope.compute.shard import Nearest


class Rules(NamedTuple):
    """How sketches relate to true mismatches."""

    metric: int
    mode: int  # see `candidates`
    unit: float  # a mismatch times this is in the sketches' units
    rounding: float  # the error of a bound, as a share of the row's own squared norm
    partial: bool  # the last dimension is the norm of what the sketch leaves out


def search(
    samples: Floats, points: Floats, nodes: Floats, tree: Tree, rules: Rules, out: Nearest
) -> int:
    """Fill `out` for a chunk of rows, skipping its empty arrays. Returns the distances taken."""
    listed = np.empty((LANES, len(tree.points) + 1), np.int32)
    order = queue(points, tree)
    return _search(samples, points, order, nodes, tree, rules, new_packet(tree), listed, out)


@inline
def _gather(points: Floats, rows: Ints, rules: Rules, packet: Packet) -> None:
    """Transpose the rows into the packet. A short packet repeats its last row."""
    for lane in range(LANES):
        point = points[rows[min(lane, len(rows) - 1)]]
        if rules.mode:
            for j in range(len(point)):
                present = point[j] == point[j]
                packet.points[j, lane] = point[j] if present else np.float32(0)
                packet.present[j, lane] = present
        else:
            for j in range(len(point)):
                packet.points[j, lane] = point[j]
    norm = x = splat(0)
    for j in range(points.shape[1]):
        x = load(packet.points, j)
        norm = add_size(norm, x) if rules.mode >= SIZES else norm + x * x
    store(packet.slack, 0, norm * splat(rules.rounding) + splat(1e-30))
    store(packet.slack, 1, x * splat(4 if rules.partial else 0))


@inline
def _list_by_lane(packet: Packet, found: int, listed: Ints) -> None:
    """List each row's own candidates in `listed[lane, 1:]`, with their number in front."""
    for lane in range(LANES):
        listed[lane, 0] = 0
    limit = load(packet.limit, 0)
    for candidate in range(found):
        bits = at_most(load(packet.bounds, candidate), limit)
        while bits:
            lane = lowest_bit(bits)
            bits &= bits - 1
            listed[lane, 0] += 1
            listed[lane, listed[lane, 0]] = candidate


@tight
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
) -> int:
    measure, two, taken = len(out.distance) > 0, len(out.second) > 0, 0
    for start in range(0, len(order), LANES):
        rows = order[start : start + LANES]
        _gather(points, rows, rules, packet)
        _list_by_lane(packet, collect(packet, tree, two, rules.mode), listed)
        for lane in range(len(rows)):
            i, own = rows[lane], listed[lane, 1 : listed[lane, 0] + 1]
            if len(own) == 1 and len(nodes) > 1 and not measure:
                out.winner[i] = tree.node[packet.places[own[0]]]
                continue
            for c in range(1, len(own)):  # The likeliest goes first, to rule out the others.
                if packet.bounds[own[c], lane] < packet.bounds[own[0], lane]:
                    own[0], own[c] = own[c], own[0]
            winner = second = -1
            best = next_best = limit = np.inf
            for c in range(len(own)):
                if packet.bounds[own[c], lane] > limit:
                    continue
                node = tree.node[packet.places[own[c]]]
                value = mismatch(samples[i], nodes[node], rules.metric)
                taken += 1
                if value < best or (value == best and node < winner):
                    second, next_best, winner, best = winner, best, node, value
                elif value < next_best or (value == next_best and node < second):
                    second, next_best = node, value
                limit = (next_best if two else best) * rules.unit * MARGIN + packet.slack[0, lane]
            distance = to_distance(best, samples[i], rules.metric) if measure or not best else best
            if not distance < np.inf:
                winner, second, distance = -1, -1, np.nan
            out.winner[i] = winner
            if measure:
                out.distance[i] = distance
            if two:
                out.second[i] = second
    return taken
