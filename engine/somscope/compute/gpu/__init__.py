"""The GPU path, in array operations that NumPy and CuPy both have."""
