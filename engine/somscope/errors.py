"""The errors that callers are meant to catch."""


class InputError(ValueError):
    """A table, map file or setting cannot be used. The message names the cause and the remedy."""


class Stopped(Exception):
    """Training was stopped before its first epoch ended, so there is no map to keep."""
