"""Choose the sketch and the tree that make a search cheapest. Every choice finds the same nodes."""

import numpy as np

from somscope.arrays import Floats
from somscope.compute.cpu import tree
from somscope.compute.cpu.jit import as_input
from somscope.compute.cpu.search import Work, search, winners_only
from somscope.compute.cpu.sketch import LEADING, Sketcher
from somscope.compute.shard import Survey
from somscope.settings import Metric

_WORTH_PLANNING = 1024  # with fewer rows, a trial costs more than it can save
_TRIAL_ROWS = 256
_SAMPLE_ROWS, _SAMPLE_CELLS = 4096, 2**22  # that principal axes are found from


class Planner:
    def __init__(self, samples: Floats, survey: Survey, metric: Metric) -> None:
        self._samples, self._survey, self._metric = samples, survey, metric
        self._sketchers: dict[bool, Sketcher] = {}

    def plan(self, nodes: Floats) -> tuple[Sketcher, tree.Tree]:
        count, features = self._samples.shape
        if count < _WORTH_PLANNING:
            sketcher = self._sketcher(nodes, turned=False)
            return sketcher, tree.build(sketcher.of_nodes(nodes))
        # Turning costs as much as one node for each axis, and needs whole rows and squares.
        turnable = self._metric != "manhattan" and not self._survey.masked
        sketcher = self._sketcher(nodes, turnable and len(nodes) > min(features, LEADING))
        index, work = self._try(sketcher, nodes)
        if sketcher.lossy and work.true > 1 / 4:  # A true distance costs four sketched ones.
            sketcher = self._sketcher(nodes, turned=False)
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

    def _sketcher(self, nodes: Floats, turned: bool) -> Sketcher:
        if turned not in self._sketchers:
            magnitude = max(self._survey.magnitude, float(np.abs(nodes).max()))
            rows = self._spaced(_TRIAL_ROWS, nodes)
            sketcher = Sketcher.plain(rows, self._metric, self._survey.masked, magnitude)
            if turned:
                count, features = self._samples.shape
                wanted = min(count // 16, _SAMPLE_ROWS, _SAMPLE_CELLS // features)
                sketcher = sketcher.turned(self._spaced(max(wanted, _TRIAL_ROWS), nodes))
            self._sketchers[turned] = sketcher
        return self._sketchers[turned]

    def _spaced(self, count: int, nodes: Floats) -> Floats:
        """About `count` rows from all over the table."""
        return as_input(self._samples[:: -(-len(self._samples) // count)], nodes.dtype)
