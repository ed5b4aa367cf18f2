"""What the steps of reading one file share."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from somscope.tables.names import match_key
from somscope.tables.options import Limits, ReadOptions, Role


class Known(NamedTuple):
    """What training saw in a feature. A new file may be too short to show it again."""

    low: float
    high: float
    markers: list[float]


@dataclass
class Context:
    options: ReadOptions  # Guesses fill it in as they are made.
    limits: Limits
    known: dict[str, Known | None]  # by `match_key`; None for a category
    notices: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    declared: dict[int, Role] = field(default_factory=dict)  # roles that the format states
    commas_unquoted: bool = False  # whether commas separate rows that start with no quote

    def copy(self) -> Self:
        return replace(self, notices=list(self.notices), declared=dict(self.declared))

    def resolve(self, **guesses: Any) -> None:
        self.options = self.options.model_copy(update=guesses)

    def known_as(self, name: str) -> Known | None:
        return self.known.get(match_key(name)) if self.known else None
