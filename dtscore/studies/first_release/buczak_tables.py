"""Tables of the first release's notebooks 01 to 04, 08 and 10."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from dtscore.datasets import rater_columns, rater_names
from dtscore.features.spaces import Space
from dtscore.features.text import clean_text, twin_key, words
from dtscore.features.transformers import feature_set, summed_vectors
from dtscore.stats.agreement import icc
from dtscore.studies.buczak.importance import NAMED

_SHOWN_DIMENSIONS = 4


def per_dataset(
    tables: Mapping[str, pd.DataFrame], describe: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """The descriptions stacked, with a `dataset` column first."""
    parts = {name: describe(table) for name, table in tables.items()}
    return pd.concat(parts, names=["dataset"]).reset_index("dataset").reset_index(drop=True)


def overview(table: pd.DataFrame) -> pd.DataFrame:
    """A row per prompt."""
    people = {"participants": ("participant", "nunique")} if "participant" in table else {}
    measured = table.assign(
        length=lengths(table)["words"], repeated=_duplicate_keys(table).duplicated(False)
    )
    return measured.groupby("prompt", as_index=False).agg(
        responses=("response", "size"),
        **people,
        mean_rating=("rating", "mean"),
        sd_rating=("rating", "std"),
        mean_words=("length", "mean"),
        most_words=("length", "max"),
        share_repeated=("repeated", "mean"),
    )


def ratings(table: pd.DataFrame) -> pd.DataFrame:
    """A row per single rating; the mean stands in where the file has no raters."""
    given = table[rater_columns(table) or ["rating"]].melt(var_name="rater", value_name="given")
    return given.replace({"rater": rater_names(table)}).dropna()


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
    counts = table.groupby(_duplicate_keys(table), sort=False).agg(
        prompt=("prompt", "first"),
        response=("response", "first"),
        times=("response", "size"),
        lowest_rating=("rating", "min"),
        highest_rating=("rating", "max"),
    )
    return counts[counts["times"] > 1].nlargest(5, "times")


def _duplicate_keys(table: pd.DataFrame) -> pd.Series:
    return pd.Series(map(twin_key, table["prompt"], table["response"]), index=table.index)


def cleaning_steps(response: str) -> pd.DataFrame:
    steps = {
        "as typed": response.replace(" ", "␣"),
        "cleaned": clean_text(response),
        "words": " | ".join(words(response)),
    }
    return pd.DataFrame(steps.items(), columns=["step", "text"])


def word_vectors(space: Space, response: str) -> pd.DataFrame:
    """The first dimensions of each word's vector and of their sum."""
    found = words(response)
    vectors = summed_vectors(space, [*found, response])
    known = ["no" if space.row(word) is None else "yes" for word in found]
    first = {f"d{n}": column for n, column in enumerate(vectors.T[:_SHOWN_DIMENSIONS], 1)}
    norm = np.linalg.norm(vectors, axis=1)
    return pd.DataFrame({"word": [*found, "(sum)"], "known": [*known, ""], **first, "norm": norm})


def named_features(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    """The seven named features of each response, beside its rating."""
    features = feature_set(NAMED, space).set_output(transform="pandas")
    return features.fit_transform(table).assign(rating=table["rating"])


def one_response(space: Space, table: pd.DataFrame, prompt: str, response: str) -> pd.DataFrame:
    """One response's named features, with what counts as a high component learned from `table`."""
    features = feature_set(NAMED, space).fit(table).set_output(transform="pandas")
    return features.transform(pd.DataFrame({"prompt": [prompt], "response": [response]}))


def rating_correlations(features: pd.DataFrame) -> pd.DataFrame:
    """By data set, each feature's correlation with the rating, and with the number of words."""
    matrix = features.groupby("dataset", sort=False).corr().drop(index="rating", level=1)
    columns = {"rating": "r_with_rating", "n_words": "r_with_n_words"}
    return matrix[list(columns)].rename(columns=columns).reset_index(names=["dataset", "feature"])


def by_learner(variants: pd.DataFrame) -> pd.DataFrame:
    keys = ["dataset", "variant"]
    wide = variants.pivot_table("r_response", keys, "learner", sort=False).reset_index()
    return wide.sort_values("dataset", kind="stable")


def with_features(rows: pd.DataFrame, feature_set: str) -> pd.DataFrame:
    """The rows of one feature set, and the constant's."""
    return rows[rows["feature_set"].isin([feature_set, "none"])]


def sizes(shifts: pd.DataFrame) -> pd.DataFrame:
    rows = ["dataset", "approach"]
    return shifts.pivot_table("absolute_shift_sd", rows, "change", sort=False).reset_index()
