"""What a table holds from an earlier scoring run, and what people typed into it since."""

import pandas as pd

from dtscore.datasets import names, scored
from dtscore.datasets.account import Account
from dtscore.datasets.options import ReadOptions
from dtscore.datasets.ratings import read_ratings


def read_earlier(
    rows: pd.DataFrame, ours: dict[str, str], options: ReadOptions, account: Account
) -> pd.DataFrame:
    """Our columns with their types, and `invalid` where a rating marks a non-answer."""
    columns = {name: scored.typed(name, rows[column]) for name, column in ours.items()}
    earlier = pd.DataFrame(columns, index=rows.index).reset_index(drop=True)
    earlier["invalid"] = False
    if column := ours.get(scored.HUMAN_RATING):
        ratings, earlier["invalid"] = read_ratings(rows[[column]], options, account)
        earlier[scored.HUMAN_RATING] = ratings[column]
    return earlier


def as_typed(rows: pd.DataFrame, ours: dict[str, str]) -> pd.DataFrame:
    """The text of each column into which people type ratings, under our name for it."""
    columns = {column: column for column in rows if names.is_human_rating(column)}
    columns |= {column: name for name, column in ours.items() if name in scored.TYPED_INTO}
    return rows[list(columns)].rename(columns=columns)


def with_our_columns(rows: pd.DataFrame, typed: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """The user's table and our columns; ours is `dtscore_<name>` where a name is taken."""
    table, typed_in = rows.copy(), typed.get(scored.HUMAN_RATING)
    for name, column in ours.items():
        if name == scored.HUMAN_RATING and typed_in is not None:
            # What was typed but could not be used is still the user's.
            unused = column.isna() & (typed_in != "")
            if unused.any():
                column = column.astype(object).mask(unused, typed_in)
        table[names.free_name(name, table)] = column
    if typed_in is not None and scored.HUMAN_RATING not in ours:
        table[scored.HUMAN_RATING] = typed_in
    return table
