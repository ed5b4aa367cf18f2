"""The training algorithms. Each is a generator of epochs."""
