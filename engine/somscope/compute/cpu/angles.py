"""Candidates under cosine or correlation with missing cells.

A node's length then differs from row to row, so no box bounds the angle, and all are measured.
"""

import numpy as np

from somscope.compute.cpu.candidates import LIMIT, Packet
from somscope.compute.cpu.jit import kernel
from somscope.compute.cpu.lanes import least, load, most, over_root, splat, store
from somscope.compute.cpu.tree import GROUP, Tree

_TINY = 1e-30


@kernel
def collect_angles(
    packet: Packet, tree: Tree, two: bool, rounding: float, centered: bool
) -> tuple[int, int]:
    """As `candidates.collect`, for rows of unit length over their present features."""
    count = splat(_TINY)
    for j in range(tree.points.shape[1]):
        count = count + load(packet.present, j)
    centering = over_root(splat(1.0 if centered else 0.0), count)
    best = next_best = splat(np.inf)
    for place in range(len(tree.points)):
        product = squares = total = splat(0)
        for j in range(tree.points.shape[1]):
            w, present = splat(tree.points[place, j]), load(packet.present, j)
            product = product + load(packet.points, j) * w
            squares, total = squares + present * (w * w), total + present * w
        total = total * centering
        inverse = over_root(splat(1), most(squares - total * total, splat(_TINY)))
        value = splat(2) - splat(2) * product * inverse
        # Where centering cancels most of a node's length, rounding grows in proportion.
        slack = splat(8) * (squares * splat(rounding) + splat(_TINY)) * inverse * inverse
        store(packet.bounds, place, value - slack)
        packet.groups[place // GROUP] = place - place % GROUP
        if place < len(tree.node):  # The padding repeats a node, which is not its own runner-up.
            upper = value + slack
            next_best, best = least(next_best, most(best, upper)), least(best, upper)
    store(packet.facts, LIMIT, next_best if two else best)
    return len(packet.groups), len(tree.points)
