"""The columns that `dtscore score` adds, recognised when its output is read again."""

from collections.abc import Sequence

import pandas as pd

from dtscore.datasets.cells import to_numbers
from dtscore.datasets.names import free_name

HUMAN_RATING = "human_rating"
TYPED_INTO = (HUMAN_RATING, "final_score")
_SCORES = ("originality", "originality_low", "originality_high", "final_score")
_FLAGS = ("review", "audit")
_SIGNATURE = {"originality_low", "originality_high", "review_reason", "audit", "final_score"}
# Excel saves TRUE in the language of its menus.
_TRUE = (
    *("true", "1", "yes", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "sant"),
    *("sann", "sand", "tosi", "prawda", "pravda", "igaz", "doğru", "истина"),
)


def is_scored(columns: Sequence[str]) -> bool:
    """Whether a table is our output, from which the user may have deleted a column or two."""
    return len(_SIGNATURE.intersection(columns)) >= 3


def our_columns(columns: Sequence[str]) -> dict[str, str]:
    """Our name for each column that is ours, with the name it has in the file."""
    ours = [*_SCORES, *_FLAGS, "review_reason"] if is_scored(columns) else []
    # Where the user had a column of that name, ours got the last name that is now taken.
    found = {
        name: free_name(name, columns).removeprefix("dtscore_") for name in ours if name in columns
    }
    typed_in = [name for name in columns if name.lower().replace(" ", "_") == HUMAN_RATING]
    return found | ({HUMAN_RATING: typed_in[0]} if typed_in else {})


def typed(name: str, cells: pd.Series) -> pd.Series:
    """One of our columns with the type it was written with."""
    if name in _FLAGS:
        return cells.str.strip().str.lower().isin(_TRUE)
    return to_numbers(cells) if name in _SCORES else cells.astype(str)
