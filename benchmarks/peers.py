"""Other SOM packages, each trained by the batch rule on somscope's default schedule of widths.

Each returns (side, side, features) weights for a square rectangular map.
"""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.timing import side_by_side
from somscope import SOM
from somscope.arrays import Floats
from somscope.training.schedule import decay

Trainer = Callable[..., Floats]


def widths(side: int, epochs: int) -> list[float]:
    """One more than `epochs`: the peers aim at a last width that they never reach."""
    used = decay(max(side / 4, 2), 1.0, "exponential", epochs)
    return [*used, used[-1] ** 2 / used[-2]]


def somscope(X: Floats, side: int, epochs: int = 10, **settings: Any) -> Floats:
    settings = {"algorithm": "batch", "epochs": epochs, "device": "cpu"} | settings
    return SOM(rows=side, cols=side, topology="rectangular", **settings).fit(X).weights_


def fastersom(X: Floats, side: int, epochs: int = 10, **options: Any) -> Floats:
    from fastersom import SOM as FasterSom

    first, *_, last = widths(side, epochs)
    options = {"device": "cpu", "random_state": 0} | options
    som = FasterSom(side, side, epochs, first, last, **options).fit(X)
    return np.asarray(som.weights_).reshape(side, side, -1)


def best_fastersom(X: Floats, side: int, device: str = "cpu") -> Trainer:
    """With whichever `batch_size` is quickest on a tenth of the rows. A card picks its own."""
    sizes = (512, 2048) if device == "cpu" else (None,)
    tuned = [partial(fastersom, batch_size=size, device=device) for size in sizes]
    trials = [partial(train, X[: max(len(X) // 10, 4096)], side, 3) for train in tuned]
    return tuned[int(np.argmin(side_by_side(*trials)))]


def xpysom(
    X: Floats, side: int, epochs: int = 10, init: Floats | None = None, device: str = "cpu"
) -> Floats:
    from xpysom import XPySom

    first, *_, last = widths(side, epochs)
    xp = np if device == "cpu" else __import__("cupy")
    # Its Gaussian's standard deviation is half of `sigma`.
    som = XPySom(side, side, X.shape[1], sigma=2 * first, sigmaN=2 * last, random_seed=0, xp=xp)
    if init is not None:
        som._weights = init.copy()
    som.train(X, epochs)
    return np.asarray(som.get_weights())


def minisom_model(
    X: Floats, side: int, sigmas: list[float], rates: list[float], init: Floats | None = None
) -> Any:
    """A MiniSom that takes these widths and rates, one for each iteration that it counts."""
    from minisom import MiniSom

    som = MiniSom(side, side, X.shape[1], random_seed=0)
    som._sigma_decay_function = lambda _, index, __: sigmas[index]
    som._learning_rate_decay_function = lambda _, index, __: rates[index]
    if init is not None:
        som._weights = init.copy()
    return som


def minisom(X: Floats, side: int, epochs: int = 10, init: Floats | None = None) -> Floats:
    som = minisom_model(X, side, widths(side, epochs), [1.0] * epochs, init)
    som.train_batch_offline(X, epochs)
    return np.asarray(som.get_weights())


def minisom_online(X: Floats, side: int, epochs: int, init: Floats | None = None) -> Floats:
    """The online rule, with the rows in order and somscope's default rates."""
    som = minisom_model(X, side, widths(side, epochs), decay(0.1, 0.01, None, epochs), init)
    som.train(X, epochs, use_epochs=True)
    return np.asarray(som.get_weights())


def somoclu(X: Floats, side: int, epochs: int = 10) -> Floats:
    from somoclu import Somoclu

    first, *_, last, _ = widths(side, epochs)
    som = Somoclu(side, side, compactsupport=False)
    som.train(X, epochs, 2 * first, 2 * last, "exponential", scale0=1, scaleN=1)
    return np.asarray(som.codebook)


def installed() -> dict[str, Trainer]:
    peers: dict[str, Trainer] = {"XPySom": xpysom, "MiniSom": minisom, "Somoclu": somoclu}
    return {name: train for name, train in peers.items() if find_spec(name.lower())}
