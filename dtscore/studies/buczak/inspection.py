"""The features laid open: one response step by step, and a whole data set's vocabulary."""

from collections import Counter

import numpy as np
import pandas as pd

from dtscore.features.spaces import Space
from dtscore.features.text import clean_text, words
from dtscore.features.transformers import feature_set, summed_vectors

_NAMED = "meta+embedding-based"
_SHOWN_DIMENSIONS = 4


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
    features = feature_set(_NAMED, space).set_output(transform="pandas")
    return features.fit_transform(table).assign(rating=table["rating"])


def one_response(space: Space, table: pd.DataFrame, prompt: str, response: str) -> pd.DataFrame:
    """One response's named features, with what counts as a high component learned from `table`."""
    features = feature_set(_NAMED, space).fit(table).set_output(transform="pandas")
    return features.transform(pd.DataFrame({"prompt": [prompt], "response": [response]}))


def coverage(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    """How much of the data's vocabulary the space knows."""
    counts, missing = _word_counts(table), _missing_counts(space, table)
    row = {
        "space": space.name,
        "words": counts.total(),
        "share_known": 1 - missing.total() / max(counts.total(), 1),
        "distinct_words": len(counts),
        "share_distinct_known": 1 - len(missing) / max(len(counts), 1),
        "responses_without_known_word": sum(not space.rows(text) for text in table["response"]),
    }
    return pd.DataFrame([row])


def missing_words(space: Space, table: pd.DataFrame) -> pd.DataFrame:
    listed = [f"{word} ({n})" for word, n in _missing_counts(space, table).most_common(12)]
    return pd.DataFrame({"missing_words": [", ".join(listed) or "none"]})


def rating_correlations(features: pd.DataFrame) -> pd.DataFrame:
    """By data set, each feature's correlation with the rating, and with the number of words."""
    matrix = features.groupby("dataset", sort=False).corr().drop(index="rating", level=1)
    columns = {"rating": "r_with_rating", "n_words": "r_with_n_words"}
    return matrix[list(columns)].rename(columns=columns).reset_index(names=["dataset", "feature"])


def _word_counts(table: pd.DataFrame) -> Counter[str]:
    return Counter(word for text in table["response"] for word in words(text))


def _missing_counts(space: Space, table: pd.DataFrame) -> Counter[str]:
    return Counter({w: n for w, n in _word_counts(table).items() if space.row(w) is None})
