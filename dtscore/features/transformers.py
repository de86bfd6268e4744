"""The paper's three feature groups and four feature sets, as scikit-learn transformers.

Each takes a table with `prompt` and `response`, and learns only in `fit`. One whose `space` is
None gets the space of the study that it joins, and uses the demo's anywhere else.
"""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import FeatureUnion

from dtscore.errors import InputError, nearest, reading_option
from dtscore.features.spaces import DEMO_SPACE, Space, load_space
from dtscore.features.text import segmented_words

Composition = Literal["sum", "pad", "pca"]
_HIGH_QUANTILE = 0.75  # of all components in the training rows
FEATURE_SETS = {
    "embedding": ("embedding",),
    "meta": ("meta",),
    "meta+embedding-based": ("meta", "based"),
    "all": ("meta", "based", "embedding"),
}


def summed_vectors(space: Space, texts: Iterable[str]) -> np.ndarray:
    """The sum of each text's word vectors; the zero vector when no word is known."""
    return np.array([space.vectors[space.rows(text)].sum(axis=0, dtype=float) for text in texts])


def prompt_vectors(space: Space, prompts: pd.Series) -> np.ndarray:
    """Each row's prompt as a vector."""
    codes, distinct = pd.factorize(prompts)
    readable = [space.readable_prompt(prompt) for prompt in distinct]
    for prompt, text in zip(distinct, readable, strict=True):
        if not text:
            raise InputError(
                f"The space {space.name} knows no word of the prompt {prompt!r}. Give the prompt "
                f"a name that it knows, with {reading_option('prompt_names', {prompt: 'NAME'})}, "
                "or choose another space."
            )
    return summed_vectors(space, readable)[codes]


class MetaFeatures(TransformerMixin, BaseEstimator):
    """Number of words, mean word length and longest word."""

    def fit(self, table: pd.DataFrame, y: object = None) -> Self:
        self.names_ = ["n_words", "mean_word_length", "longest_word"]
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        lengths = [[len(word) for word in segmented_words(text)] for text in table["response"]]
        return np.array([[len(n), sum(n) / max(len(n), 1), max(n, default=0)] for n in lengths])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(self.names_, dtype=object)


class EmbeddingBasedFeatures(TransformerMixin, BaseEstimator):
    """Similarity to the prompt, norm, number of high components and number of missing words."""

    def __init__(self, space: Space | str | None = None) -> None:
        self.space = space

    def fit(self, table: pd.DataFrame, y: object = None) -> Self:
        sums = summed_vectors(load_space(self.space or DEMO_SPACE), table["response"])
        self.high_ = np.quantile(sums, _HIGH_QUANTILE)
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        space = load_space(self.space or DEMO_SPACE)
        responses = summed_vectors(space, table["response"])
        prompts = prompt_vectors(space, table["prompt"])
        norm = np.linalg.norm(responses, axis=1)
        scale = norm * np.linalg.norm(prompts, axis=1)
        similarity = (responses * prompts).sum(axis=1) / np.where(scale > 0, scale, 1)
        missing = [len(segmented_words(text)) - len(space.rows(text)) for text in table["response"]]
        return np.column_stack([similarity, norm, (responses > self.high_).sum(axis=1), missing])

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(["similarity", "norm", "n_high", "n_missing"], dtype=object)


class Embedding(TransformerMixin, BaseEstimator):
    """The words' vectors: summed, side by side with zero padding, or the sum's first components.

    Padding is as long as the longest training response, and cuts a longer one.
    """

    def __init__(
        self,
        space: Space | str | None = None,
        composition: Composition = "sum",
        pca_share: float = 0.5,
    ) -> None:
        self.space = space
        self.composition = composition
        self.pca_share = pca_share

    def fit(self, table: pd.DataFrame, y: object = None) -> Self:
        space = load_space(self.space or DEMO_SPACE)
        self.width_ = space.vectors.shape[1]
        if self.composition == "pad":
            self.width_ *= max(1, *(len(space.rows(text)) for text in table["response"]))
        elif self.composition == "pca":
            sums = summed_vectors(space, table["response"])
            # A small table's last components barely vary, and explode in new rows when scaled.
            supported = np.linalg.matrix_rank(sums)
            supported = min(supported, len(np.unique(sums, axis=0)) // 2)
            self.width_ = max(1, min(round(self.pca_share * self.width_), supported))
            self.pca_ = PCA(self.width_, svd_solver="full").fit(sums)
        elif self.composition != "sum":
            hint = nearest(self.composition, ["sum", "pad", "pca"])
            raise InputError(f"There is no composition {self.composition!r}. {hint}")
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        space = load_space(self.space or DEMO_SPACE)
        if self.composition != "pad":
            sums = summed_vectors(space, table["response"])
            return self.pca_.transform(sums) if self.composition == "pca" else sums
        padded = np.zeros((len(table), self.width_), dtype=np.float32)
        for row, text in zip(padded, table["response"], strict=True):
            values = space.vectors[space.rows(text)].ravel()[: self.width_]
            row[: len(values)] = values
        return padded

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array([f"d{n}" for n in range(1, self.width_ + 1)], dtype=object)


def feature_set(
    name: str = "all",
    space: Space | str | None = DEMO_SPACE,
    composition: Composition = "sum",
    pca_share: float = 0.5,
) -> FeatureUnion:
    """One of the paper's four feature sets.

    >>> table = pd.DataFrame({"prompt": ["brick"], "response": ["a door stop"]})
    >>> feature_set("meta").fit_transform(table).tolist()
    [[3.0, 3.0, 4.0]]
    """
    if name not in FEATURE_SETS:
        raise InputError(f"There is no feature set {name!r}. {nearest(name, FEATURE_SETS)}")
    groups = {
        "meta": MetaFeatures(),
        "based": EmbeddingBasedFeatures(space),
        "embedding": Embedding(space, composition, pca_share),
    }
    chosen = [(group, groups[group]) for group in FEATURE_SETS[name]]
    return FeatureUnion(chosen, verbose_feature_names_out=False)
