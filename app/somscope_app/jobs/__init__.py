"""The worker processes, the work that they do, and the queue of runs."""
