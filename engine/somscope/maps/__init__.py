"""The trained `Map`, its files, and the `Explorer` that joins it with a table."""
