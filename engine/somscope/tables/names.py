"""Column names."""

import re
import unicodedata
from collections import Counter

_MADE_UP = re.compile(r"column_\d+|Unnamed: \d+")


def tidy(name: str) -> str:
    """One spelling for names that look alike: single spaces, and composed accents."""
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def match_key(name: str) -> str:
    """What must agree for a name in a new file to stand for a trained one."""
    return tidy(name).casefold()


def is_made_up(name: str) -> bool:
    """Whether a program, and not the table's author, chose this name."""
    return bool(_MADE_UP.fullmatch(name))


def unique_names(header: list[str]) -> list[str]:
    """Name empty cells by position, and number repeats: mass, mass_2."""
    wanted = [tidy(name) or f"column_{at}" for at, name in enumerate(header, 1)]
    taken, seen, names = set(wanted), Counter[str](), []
    for name in wanted:
        seen[name] += 1
        if seen[name] > 1:
            while f"{name}_{seen[name]}" in taken:
                seen[name] += 1
            name = f"{name}_{seen[name]}"
            taken.add(name)
        names.append(name)
    return names
