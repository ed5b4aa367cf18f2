"""Phrases that notices and errors share."""

from collections.abc import Collection
from itertools import islice


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def quoted(text: str) -> str:
    """Users' text, cut short and with no control characters."""
    shown = "".join(char if char.isprintable() else " " for char in text[:40])
    return f'"{shown}{"…" * (len(text) > 40)}"'


def listed(items: Collection[object], most: int = 5) -> str:
    """The first few items and a count of the rest. Text is quoted."""
    words = [quoted(item) if isinstance(item, str) else str(item) for item in islice(items, most)]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(noun: str, items: Collection[object]) -> str:
    """As in `line 3` or `columns "a" and "b"`."""
    return f"{noun}{'s' * (len(items) != 1)} {listed(items)}"
