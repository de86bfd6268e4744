"""Descriptions of rated data sets: sizes, raters, lengths and repeats."""

from collections.abc import Callable, Mapping

import pandas as pd

from dtscore.datasets import rater_columns
from dtscore.features.text import twin_key, words
from dtscore.stats.agreement import icc

Tables = Mapping[str, pd.DataFrame]


def per_dataset(tables: Tables, describe: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame:
    """The descriptions stacked, with a `dataset` column first."""
    parts = {name: describe(table) for name, table in tables.items()}
    return pd.concat(parts, names=["dataset"]).reset_index("dataset").reset_index(drop=True)


def overview(table: pd.DataFrame) -> pd.DataFrame:
    """A row per prompt."""
    people = {"participants": ("participant", "nunique")} if "participant" in table else {}
    measured = table.assign(length=lengths(table)["words"], twin=_twins(table).duplicated(False))
    return measured.groupby("prompt", as_index=False).agg(
        responses=("response", "size"),
        **people,
        mean_rating=("rating", "mean"),
        sd_rating=("rating", "std"),
        mean_words=("length", "mean"),
        most_words=("length", "max"),
        share_repeated=("twin", "mean"),
    )


def ratings(table: pd.DataFrame) -> pd.DataFrame:
    """A row per single rating; the mean stands in where the file has no raters."""
    columns = rater_columns(table) or ["rating"]
    return table[columns].melt(var_name="rater", value_name="given").dropna()


def raters(table: pd.DataFrame) -> pd.DataFrame:
    by_rater = ratings(table).groupby("rater", as_index=False, sort=False)["given"]
    return by_rater.agg(ratings="size", mean="mean", sd="std")


def agreement(table: pd.DataFrame) -> pd.DataFrame:
    found = icc(table[rater_columns(table)])
    row = {"raters": len(rater_columns(table)), **found._asdict()}
    return pd.DataFrame([row]).rename(columns={"value": "icc"})


def lengths(table: pd.DataFrame) -> pd.DataFrame:
    return table[["rating"]].assign(words=[len(words(text)) for text in table["response"]])


def most_repeated(table: pd.DataFrame) -> pd.DataFrame:
    """The five commonest responses, with the range of the ratings that they got."""
    counts = table.groupby(_twins(table), sort=False).agg(
        prompt=("prompt", "first"),
        response=("response", "first"),
        times=("response", "size"),
        lowest_rating=("rating", "min"),
        highest_rating=("rating", "max"),
    )
    return counts[counts["times"] > 1].nlargest(5, "times")


def _twins(table: pd.DataFrame) -> pd.Series:
    return pd.Series(map(twin_key, table["prompt"], table["response"]), index=table.index)
