"""The rated uses in ten languages, on one scale."""

import numpy as np
import pandas as pd

from dtscore.datasets import catalogue, read_responses
from dtscore.features.text import twin_key

SCALE = (1.0, 5.0)
# Every study gets this mean and standard deviation: about those of the median study on SCALE.
COMMON_MEAN, COMMON_SD = 2.25, 0.8
# Copies of a response share their raters' habits, so further copies add less and less.
_MOST_COPIES = 9


def load_corpus() -> pd.DataFrame:
    """Every response of the catalogue's studies in other languages than English.

    `rescaled` is its mean rating, with the ends of the study's scale moved to those of SCALE.
    Raters marked the `invalid` ones as no answer, and those have no rating.
    """
    studies = []
    for name, entry in catalogue.entries().items():
        if "language" not in entry:
            continue
        rows = read_responses(name).tidy
        rows = rows[(rows["response"] != "") & (rows["rating"].notna() | rows["invalid"])]
        rescaled = np.interp(rows["rating"], entry["reading"]["scale"], SCALE)
        studies.append(
            rows[["participant", "prompt", "response", "invalid"]].assign(
                study=name, language=entry["language"], rescaled=rescaled
            )
        )
    corpus = pd.concat(studies, ignore_index=True)
    return corpus.assign(key=list(map(twin_key, corpus["prompt"], corpus["response"])))


def harmonised(rated: pd.DataFrame) -> pd.Series:
    """The ratings without each study's severity, or its habit of using much or little of a scale.

    Otherwise a model would take them for properties of the study's language or prompts.
    """
    by_study = rated.groupby("study")["rescaled"]
    standard = (rated["rescaled"] - by_study.transform("mean")) / by_study.transform("std")
    return COMMON_MEAN + COMMON_SD * standard


def merged(rated: pd.DataFrame) -> pd.DataFrame:
    """One row for each language, prompt and words, with their mean `rating` and its `weight`."""
    table = rated.groupby(["language", "key"], as_index=False).agg(
        prompt=("prompt", "first"),
        response=("response", "first"),
        rating=("rating", "mean"),
        copies=("rating", "size"),
    )
    return table.assign(weight=np.sqrt(table["copies"].clip(upper=_MOST_COPIES)))
