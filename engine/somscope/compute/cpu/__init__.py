"""The CPU shard and its Numba kernels."""
