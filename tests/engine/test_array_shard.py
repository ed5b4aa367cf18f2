"""The GPU path. Its very code runs here on NumPy, and on CuPy where there is a card."""

import numpy as np
import pytest

from somscope import SOM, InputError, compute
from somscope.compute.cpu.shard import CpuShard
from somscope.compute.gpu import card, shard
from somscope.compute.gpu.shard import ArrayShard
from somscope.compute.shard import carry_on
from tests.engine import plain
from tests.engine.support import METRICS, assert_sound, assert_true_nearest, table


@pytest.fixture(params=["numpy", pytest.param("cupy", marks=pytest.mark.gpu)])
def xp(request, monkeypatch):
    """The array library that `device="cuda"` computes with."""
    if request.param == "numpy":
        monkeypatch.setattr(card, "fault", lambda: None)
        monkeypatch.setattr(card, "require", lambda: np)
    elif cause := card.fault():
        pytest.skip(cause)
    return card.require()


@pytest.mark.parametrize("missing", [0, 0.2])
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("size", [1, 2, 60])
def test_nearest_nodes(xp, metric, missing, size):
    samples, nodes = table(500, 9, missing, dtype=np.float32), table(size, 9, seed=1)
    samples[0] = np.nan if missing else 0
    found = ArrayShard(xp.asarray(samples), metric, None, xp).nearest(nodes, second=True)
    assert_true_nearest(samples, nodes, found, metric)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_rows_too_close_for_float32_scores(xp, metric):
    samples = table(600)
    samples[::2] += 1e4
    nodes = samples[:80] + 0.25
    found = ArrayShard(samples, metric, None, xp).nearest(nodes, second=True)
    assert_true_nearest(samples, nodes, found, metric)


@pytest.mark.parametrize("metric", METRICS)
def test_batch_equals_the_equations(xp, metric):
    samples, start, weight = (
        table(features=8, missing=0.1),
        table(24, 8, seed=1),
        np.arange(200) % 3,
    )
    som = SOM("batch", 4, 6, toroidal=True, sigma_start=2, init=start, metric=metric, device="cuda")
    som.fit(samples, sample_weight=weight)
    straight, sigmas = plain.lattice_distances(4, 6, True, True), plain.schedule(2, 1, 10)
    expected = plain.batch(samples, start, sigmas, straight, metric=metric, weight=weight)
    np.testing.assert_allclose(som.weights_.reshape(24, 8), expected, atol=1e-8)


def test_cascade_is_as_good_as_on_the_cpu(xp):
    samples = table(2000, dtype=np.float32)
    som, cpu = (SOM(rows=20, cols=20, device=name).fit(samples) for name in ("cuda", "cpu"))
    assert som.device_ == ("cpu" if xp is np else "cuda")
    assert_sound(som, samples)
    assert som.distances_.mean() == pytest.approx(cpu.distances_.mean(), rel=0.02)


def test_running_out_of_memory_shrinks_the_chunk_and_loses_nothing(xp, monkeypatch):
    samples, nodes, rank = table(1000), table(30, seed=1), shard.rank
    expected, _ = CpuShard(samples, "euclidean").totals(nodes, None, carry_on)

    def cramped(xp, rows, *arguments):
        if len(rows) > 100:
            raise MemoryError
        return rank(xp, rows, *arguments)

    monkeypatch.setattr(shard, "rank", cramped)
    found, _ = ArrayShard(samples, "euclidean", None, xp).totals(nodes, None, carry_on)
    np.testing.assert_allclose(found.sums, expected.sums)
    np.testing.assert_array_equal(found.counts, expected.counts)


def test_auto_takes_a_card_only_for_a_large_job(xp):
    assert isinstance(compute.open_shard(table(), "euclidean", None, "auto", 100), CpuShard)
    assert isinstance(compute.open_shard(table(), "euclidean", None, "auto", 10**8), ArrayShard)


def test_with_no_card_cuda_is_refused_and_auto_takes_the_cpu(monkeypatch):
    monkeypatch.setattr(card, "fault", lambda: "CuPy is not installed")
    with pytest.raises(InputError, match=r"CuPy is not installed.*use the cpu"):
        SOM(device="cuda").fit(table())
    assert isinstance(compute.open_shard(table(), "euclidean", None, "auto", 10**8), CpuShard)
