"""What a run tells the user about how their file was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from dtscore.errors import quotation


@dataclass
class Account:
    """Sentences on how a file was read, and on what may be wrong with it."""

    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def listed(names: Iterable[object], most: int = 40) -> str:
    """Names in quotes, cut short when there are very many.

    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    return _joined([f"'{str(name)[:60]}'" for name in names], most)


def located(cells: pd.Series, most: int = 10) -> str:
    """Where cells are, for a series whose index is (sheet, row number)."""
    several = len(cells.index.levels[0]) > 1
    places = [
        f"row {row}" + (f" of {sheet}" if several else "") + quotation(cell)
        for (sheet, row), cell in cells.head(most).items()
    ]
    return _joined(places, most, len(cells))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _joined(parts: list[str], most: int, total: int = 0) -> str:
    more = max(total, len(parts)) - most
    return ", ".join(parts[:most]) + (f" and {more:,} more" if more > 0 else "")
