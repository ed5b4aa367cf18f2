"""How the neighborhood's width and the learning rate fall over the epochs."""

import numpy as np

from somscope.settings import Decay, Settings


def decay(first: float | None, last: float | None, kind: Decay | None, epochs: int) -> list[float]:
    """One value an epoch; constant without `last`. A single epoch takes the last value."""
    assert first is not None
    last = last or first
    u = np.linspace(1, 0, epochs)[::-1]
    if kind == "linear":
        values = first + (last - first) * u
    elif kind == "inverse":
        values = first / (1 + (first / last - 1) * u)
    else:
        values = first * (last / first) ** u
    return [*values[:-1].tolist(), last]


def widths(settings: Settings, epochs: int) -> list[float]:
    return decay(settings.sigma_start, settings.sigma_end, settings.decay, epochs)


def rates(settings: Settings, epochs: int) -> list[float]:
    return decay(settings.learning_rate, settings.learning_rate_end, settings.decay, epochs)
