"""What a reader is shown in place of the names that code and saved tables use."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd


@cache
def _labels() -> dict[str, Any]:
    return tomllib.loads((files("dtscore.reporting") / "labels.toml").read_text("utf-8"))


def label(name: object) -> str:
    """A column's, feature's or learner's name in words.

    >>> label("n_words"), label("svr"), label("my_own_feature")
    ('number of words', 'SVR', 'my own feature')
    """
    return _labels()["names"].get(name, str(name).replace("_", " "))


def setting_label(name: str) -> str:
    """A notebook's parameter in words."""
    return _labels()["settings"].get(name, name.replace("_", " "))


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """The table with labels in the columns that hold names, such as `learner`, ready to plot.

    Other columns may hold what people typed, and stay as they are.
    """
    table = table.copy()
    for position, name in enumerate(table.columns):
        if name in _labels()["columns_of_names"]:
            table.isetitem(position, table.iloc[:, position].map(label, na_action="ignore"))
    return table
