"""The columns that `dtscore score` adds, recognised when its output is read again."""

import re
from collections.abc import Sequence

import pandas as pd

from dtscore.datasets.names import free_name

HUMAN_RATING = "human_rating"
RATER_COUNT = "n_raters"  # where it is above 0, human_rating is the mean of named raters
ORIGINALITY = ["originality", "originality_low", "originality_high"]
STUDY_SCORE = ["study_score", "study_low", "study_high"]
REVIEW = ["review", "review_reason", "audit"]

_SIGNATURE = {"originality_low", "originality_high", "review_reason", "audit", "final_score"}
_RATER_COLUMN = re.compile(r"human[ _]rating(?:[ _.]*(.+))?", re.IGNORECASE)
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
    ours = [*ORIGINALITY, *REVIEW, "final_score"] if is_scored(columns) else []
    if ours and {"study_low", "study_high"}.intersection(columns):  # format 1 had none of these
        ours += ["rarity", *STUDY_SCORE]
        ours += [RATER_COUNT] * any(map(rater_of, columns))
    # Where the user had a column of that name, ours got the last name that is now taken.
    found = {
        name: free_name(name, columns).removeprefix("dtscore_") for name in ours if name in columns
    }
    for name in columns:
        # Elsewhere, a name such as human_rating_sd is the user's own affair.
        if (rater := rater_of(name)) == "" or (rater and ours):
            found.setdefault(rater_column(rater), name)
    return found


def rater_of(column: str) -> str | None:
    """Whose ratings a column holds: "" if it does not say, and None if it holds none.

    >>> [rater_of(name) for name in ("human_rating_anna", "Human rating", "rating")]
    ['anna', '', None]
    """
    match = _RATER_COLUMN.fullmatch(column.strip())
    return match and (match[1] or "")


def rater_column(rater: str) -> str:
    return f"{HUMAN_RATING}_{rater}" if rater else HUMAN_RATING


def is_true(cells: pd.Series) -> pd.Series:
    return cells.str.strip().str.lower().isin(_TRUE)
