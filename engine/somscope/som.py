"""The self-organizing map as a scikit-learn estimator."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import _check_feature_names_in, check_is_fitted

from somscope import inputs
from somscope.analysis import quality
from somscope.arrays import Floats, Ints
from somscope.compute.shard import Nearest
from somscope.errors import InputError, Stopped
from somscope.lattice import Lattice
from somscope.settings import Settings, check, with_defaults
from somscope.training import plan
from somscope.training.epoch import Epoch
from somscope.training.log2 import quartering_winners


@dataclass(eq=False, repr=False)
class SOM(TransformerMixin, BaseEstimator, Settings):  # type: ignore[misc]
    """A self-organizing map of the rows of X, as given: scale the features first. NaN is missing.

    The parameters are the fields of `somscope.settings.Settings`.

    Attributes
    ----------
    weights_ : (rows, cols, features) array
    labels_ : each training row's nearest node, as `row * cols + col`, or -1 if it has none
    distances_ : each training row's distance to that node
    lattice_ : the map's geometry
    settings_ : the parameters with every default resolved
    device_ : "cpu" or "cuda", whichever trained the map
    """

    __repr__ = BaseEstimator.__repr__

    @classmethod
    def from_weights(cls, weights: ArrayLike, **settings: Any) -> Self:
        """A fitted map from (rows, cols, features) weights, with no training."""
        weights = np.asarray(weights)
        if weights.ndim != 3 or not weights.size or not np.isfinite(weights).all():
            raise InputError("weights must be finite, and of shape (rows, cols, features).")
        rows, cols, features = weights.shape
        som = cls(**settings | {"rows": rows, "cols": cols})
        som.settings_ = with_defaults(check(som.get_params()))
        som.lattice_ = Lattice(rows, cols, som.settings_.topology == "hexagonal", som.toroidal)
        som.weights_ = weights.astype(np.result_type(weights, np.float32))
        som.n_features_in_ = features
        return som

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Train the map. A row with sample weight 2 counts as two rows."""
        for _ in self.fit_iter(X, sample_weight):
            pass
        return self

    def fit_iter(
        self,
        X: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        stop: Callable[[], bool] | None = None,
        labels: bool = True,
    ) -> Iterator[Epoch]:
        """Train the map, yielding each epoch.

        Break out of the loop, or let `stop` return True, and the last whole epoch is the map.
        `stop` is asked between chunks of rows; before the first epoch ends, it raises `Stopped`.
        `labels=False` skips the last pass, which sets `labels_` and `distances_`.
        """

        def checkpoint() -> None:
            if stop and stop():
                raise Stopped("Training was stopped before its first epoch ended.")

        settings = check(self.get_params(deep=False))
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        shard, weight = inputs.for_training(self, X, sample_weight, settings)
        settings, epochs = plan.begin(shard, weight, settings, checkpoint)
        try:
            with suppress(GeneratorExit):
                for epoch in epochs:
                    self.weights_: Floats = epoch.weights
                    self.lattice_: Lattice = epoch.lattice
                    self.settings_: Settings = settings
                    self.device_ = shard.device
                    yield epoch
                    checkpoint()
        except Stopped:
            if not self.__sklearn_is_fitted__():
                raise
        # An abandoned loop is closed whenever it is collected: after a later fit, or at exit.
        if labels and getattr(self, "settings_", None) is settings and not sys.is_finalizing():
            self.labels_, self.distances_, _ = shard.nearest(self._nodes)

    def nearest(self, X: ArrayLike, second: bool = True) -> Nearest:
        """Each row's nearest node, its distance to it, and its second-nearest node."""
        check_is_fitted(self)
        return inputs.for_search(self, X, self.settings_).nearest(self._nodes, second)

    def predict(self, X: ArrayLike, search: Literal["exact", "quartering"] = "exact") -> Ints:
        """Each row's nearest node, as `row * cols + col`, or -1 if it has none.

        `search="quartering"` is the log2 paper's search, which is approximate.
        """
        if search == "exact":
            return self.nearest(X, second=False).winner
        check_is_fitted(self)
        if search != "quartering":
            raise InputError(f"search cannot be {search!r}. Use exact or quartering.")
        rows, cols = self.weights_.shape[:2]
        if rows != cols or (rows - 1).bit_count() != 1:
            raise InputError(
                f"The quartering search needs equal sides of 2^m + 1, not {rows}×{cols}. "
                "Use the exact search."
            )
        shard = inputs.for_search(self, X, self.settings_)
        samples = shard.take(np.arange(shard.shape[0]))
        return quartering_winners(samples, self.weights_, self.settings_.metric)

    def fit_predict(
        self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None
    ) -> Ints:
        return self.fit(X, y, sample_weight).labels_

    def transform(self, X: ArrayLike) -> Floats:
        """(n, 2): the map row and column of each row's nearest node, or NaN if it has none."""
        winner = np.asarray(self.predict(X))
        places = np.column_stack(np.divmod(winner, self.lattice_.cols))
        return np.where(winner[:, None] < 0, np.nan, places)

    def impute(self, X: ArrayLike) -> Floats:
        """A copy of X with its gaps filled from each row's winner. A row with none stays as is."""
        check_is_fitted(self)
        shard = inputs.for_search(self, X, self.settings_)
        winner = np.asarray(shard.nearest(self._nodes).winner)
        samples = shard.take(np.arange(shard.shape[0]))
        row, feature = np.nonzero(np.isnan(samples) & (winner >= 0)[:, None])
        samples[row, feature] = self._nodes[winner[row], feature]
        return samples

    def quantization_error(self, X: ArrayLike) -> float:
        """The mean distance from a row to its nearest node."""
        return quality.quantization_error(self.nearest(X, second=False))

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose two nearest nodes are not neighbors."""
        return quality.topographic_error(self.nearest(X), self.lattice_)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The negated quantization error, so that higher is better."""
        return -self.quantization_error(X)

    def u_matrix(self) -> Floats:
        """(rows, cols): each node's mean distance to its neighbors."""
        check_is_fitted(self)
        values = quality.u_matrix(self._nodes, self.lattice_, self.settings_.metric)
        return values.reshape(self.weights_.shape[:2])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        check_is_fitted(self)
        _check_feature_names_in(self, input_features, generate_names=False)
        return np.array(["som_row", "som_col"], dtype=object)

    @property
    def _nodes(self) -> Floats:
        return self.weights_.reshape(self.lattice_.size, -1)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
