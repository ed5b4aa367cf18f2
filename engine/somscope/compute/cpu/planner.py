"""Choose the sketch and the tree that make a search cheapest. Every choice finds the same nodes."""

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu import tree
from somscope.compute.cpu.jit import as_input
from somscope.compute.cpu.search import Work, search, winners_only
from somscope.compute.cpu.sketch import Sketcher
from somscope.compute.shard import ANGULAR, Survey
from somscope.settings import Metric

_LEADING = 63  # axes kept of a wide table
_MOST_AXES = 256  # turning more would cost more than it saves
_PASSES = 4  # that the cost of turning is spread over
_WORTH_PLANNING, _WORTH_A_TRIAL = 1024, 4096  # With fewer rows, each costs more than it can save.
_TRIAL_ROWS = 256
_SAMPLE_ROWS, _SAMPLE_CELLS = 4096, 2**22  # that principal axes are found from


class Planner:
    def __init__(self, samples: Floats, survey: Survey, metric: Metric) -> None:
        self._samples, self._survey, self._metric = samples, survey, metric
        self._sketchers: dict[int, Sketcher] = {}  # by their number of axes; 0 is not turned

    def plan(self, nodes: Floats) -> tuple[Sketcher, tree.Tree]:
        count, features = self._samples.shape
        boxless = self._metric in ANGULAR and self._survey.masked
        if count < _WORTH_PLANNING or boxless:
            sketcher = self._sketcher(nodes, 0)
            return sketcher, tree.build(sketcher.of_nodes(nodes), split=not boxless)
        # Turning costs as much as one node for each axis, and needs whole rows and squares.
        turnable = self._metric != "manhattan" and not self._survey.masked
        axes = features if features <= _LEADING + 1 or features in self._sketchers else _LEADING
        sketcher = self._sketcher(nodes, axes if turnable and _PASSES * len(nodes) > axes else 0)
        if count < _WORTH_A_TRIAL and not sketcher.lossy:
            return sketcher, tree.build(sketcher.of_nodes(nodes))
        index, work = self._try(sketcher, nodes)
        if sketcher.lossy:
            whole = features if features <= min(len(nodes), _MOST_AXES) else 0
            # Measured: a true distance takes as long as 5 × (features + 350) sketched dimensions.
            more = (work.sketched if whole else 1) * features - work.sketched * _LEADING
            if work.true * 5 * (features + 350) > more:
                sketcher = self._sketcher(nodes, whole)
                index, work = self._try(sketcher, nodes)
        if work.sketched > 0.95:  # Boxes that rule nothing out only cost time.
            index = tree.build(sketcher.of_nodes(nodes), split=False)
        return sketcher, index

    def _try(self, sketcher: Sketcher, nodes: Floats) -> tuple[tree.Tree, Work]:
        index, rows = tree.build(sketcher.of_nodes(nodes)), self._spaced(_TRIAL_ROWS, nodes)
        out = winners_only(np.empty(len(rows), np.int32), nodes)
        return index, search(
            rows, sketcher.of_samples(rows), None, nodes, index, sketcher.rules, out
        )

    def _sketcher(self, nodes: Floats, axes: int) -> Sketcher:
        if axes not in self._sketchers:
            magnitude = max(self._survey.magnitude, float(np.abs(nodes).max()))
            rows = self._spaced(_TRIAL_ROWS, nodes)
            sketcher = Sketcher.plain(rows, self._metric, self._survey.masked, magnitude)
            if axes:
                count, features = self._samples.shape
                wanted = min(count // 16, _SAMPLE_ROWS, _SAMPLE_CELLS // features)
                sketcher = sketcher.turned(
                    self._spaced(max(wanted, _TRIAL_ROWS, 2 * axes), nodes), axes
                )
            self._sketchers[axes] = sketcher
        return self._sketchers[axes]

    def _spaced(self, count: int, nodes: Floats) -> Floats:
        """About `count` rows from all over the table."""
        return as_input(self._samples[:: -(-len(self._samples) // count)], nodes.dtype)
