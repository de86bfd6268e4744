"""The field's earlier ways of scoring, as scikit-learn regressors on the tidy table."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LinearRegression
from sklearn.metrics import pairwise_distances_argmin
from sklearn.preprocessing import normalize

from dtscore.features.spaces import DEMO_SPACE, Space, load_space
from dtscore.features.text import clean_text, segmented_words
from dtscore.features.transformers import prompt_vectors

# scikit-learn's list holds a few nouns that make good answers here.
_STOP_WORDS = (ENGLISH_STOP_WORDS - {"bill", "fire", "mill", "system"}) | {"use", "used", "using"}
_COMBINE: dict[str, np.ufunc] = {"additive": np.add, "multiplicative": np.multiply}


class SemanticDistance(RegressorMixin, BaseEstimator):
    """One less the cosine between prompt and response, put on the rating scale by a line.

    `additive` sums the words' vectors and `multiplicative` multiplies them (Beaty and Johnson);
    `idf` averages each word's distance, weighted by its rarity (Dumas et al.).
    """

    def __init__(
        self,
        space: Space | str = DEMO_SPACE,
        composition: Literal["additive", "multiplicative", "idf"] = "additive",
    ) -> None:
        self.space = space
        self.composition = composition

    def fit(self, table: pd.DataFrame, y: np.ndarray) -> Self:
        rows = _content_rows(load_space(self.space), table)
        self.n_responses_ = len(table)
        self.responses_with_ = pd.Series([r for each in rows for r in set(each)]).value_counts()
        distances = self.distance(table)
        self.centre_ = np.nanmean(distances) if np.isfinite(distances).any() else 0.0
        line = LinearRegression().fit(np.nan_to_num(distances - self.centre_)[:, None], y)
        # Farther always scores higher: the ratings may set the scale, but not turn it round.
        self.slope_, self.intercept_ = abs(line.coef_[0]), line.intercept_
        return self

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.intercept_ + self.slope_ * np.nan_to_num(self.distance(table) - self.centre_)

    def distance(self, table: pd.DataFrame) -> np.ndarray:
        """The raw distances; NaN for a response with no known word."""
        space, seen = load_space(self.space), self.responses_with_.to_dict()
        prompts = normalize(prompt_vectors(space, table["prompt"]))
        distances = np.full(len(table), np.nan)
        for position, rows in enumerate(_content_rows(space, table)):
            if not rows:
                continue
            vectors, weights = space.vectors[rows].astype(float), None
            if self.composition == "idf":
                counts = np.array([seen.get(row, 0) for row in rows])
                weights = 1 + np.log((1 + self.n_responses_) / (1 + counts))
            else:
                vectors = _COMBINE[self.composition].reduce(vectors, keepdims=True)
            lengths = np.linalg.norm(vectors, axis=1)
            cosines = vectors @ prompts[position] / np.where(lengths > 0, lengths, 1)
            distances[position] = 1 - np.average(cosines, weights=weights)
        return distances


class NearestCluster(RegressorMixin, BaseEstimator):
    """The mean rating of the nearest cluster of rated responses (Stevenson et al.).

    Each prompt's responses are cut into Ward clusters of `size` responses on average.
    """

    def __init__(self, space: Space | str = DEMO_SPACE, size: int = 10) -> None:
        self.space = space
        self.size = size

    def fit(self, table: pd.DataFrame, y: np.ndarray) -> Self:
        vectors, ratings = self._vectors(table), np.asarray(y, dtype=float)
        self.clusters_ = {}
        for prompt, rows in table.groupby("prompt").indices.items():
            count = len(rows) // self.size
            ids = fcluster(ward(vectors[rows]), count, "maxclust") if count > 1 else rows * 0
            members = pd.DataFrame(np.column_stack([vectors[rows], ratings[rows]]))
            self.clusters_[prompt] = members.groupby(ids).mean().to_numpy()
        return self

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        vectors, scores = self._vectors(table), np.empty(len(table))
        every_cluster = np.vstack(list(self.clusters_.values()))  # for a prompt not seen in `fit`
        for prompt, rows in table.groupby("prompt").indices.items():
            clusters = self.clusters_.get(prompt, every_cluster)
            scores[rows] = clusters[pairwise_distances_argmin(vectors[rows], clusters[:, :-1]), -1]
        return scores

    def _vectors(self, table: pd.DataFrame) -> np.ndarray:
        space = load_space(self.space)
        sums = [
            space.vectors[rows].sum(axis=0, dtype=float) for rows in _content_rows(space, table)
        ]
        return normalize(np.array(sums))


class StepwiseSurface(RegressorMixin, BaseEstimator):
    """Linear regression on counts of words and marks, chosen stepwise by AIC (Paulus et al.)."""

    def fit(self, table: pd.DataFrame, y: np.ndarray) -> Self:
        features = surface_features(table)

        def aic(names: set[str]) -> float:
            x = np.column_stack([np.ones(len(table)), features[sorted(names)]])
            squares = ((y - x @ np.linalg.lstsq(x, y)[0]) ** 2).sum()
            return len(table) * np.log(max(squares, 1e-12)) + 2 * len(names)

        chosen: set[str] = set()
        while (best := min([chosen, *(chosen ^ {name} for name in features)], key=aic)) != chosen:
            chosen = best
        self.chosen_ = sorted(chosen)
        self.line_ = LinearRegression().fit(self._design(features), y)
        return self

    def predict(self, table: pd.DataFrame) -> np.ndarray:
        return self.line_.predict(self._design(surface_features(table)))

    def _design(self, features: pd.DataFrame) -> pd.DataFrame:
        return features[self.chosen_].assign(constant=1.0)  # there may be no feature worth having


def surface_features(table: pd.DataFrame) -> pd.DataFrame:
    """What can be counted in a response without knowing any word's meaning."""
    rows = []
    for text in map(clean_text, table["response"]):
        lengths = [len(word) for word in segmented_words(text)]
        parts = text.replace("?", ".").replace("!", ".").split(". ")
        sentences = max(sum(bool(segmented_words(part)) for part in parts), 1)
        rows.append(
            {
                "words": len(lengths),
                "sentences": sentences,
                "words_per_sentence": len(lengths) / sentences,
                "mean_word_length": np.mean(lengths or [0]),
                "sd_word_length": np.std(lengths or [0]),
                "commas": text.count(","),
                "periods": text.count("."),
                "question_marks": text.count("?"),
            }
        )
    return pd.DataFrame(rows, dtype=float)


def _content_rows(space: Space, table: pd.DataFrame) -> list[list[int]]:
    """Each response's known words, less stop words and the prompt's, unless that leaves none."""
    skipped = {p: _STOP_WORDS | set(segmented_words(p.lower())) for p in table["prompt"].unique()}
    found = []
    for prompt, response in zip(table["prompt"], table["response"], strict=True):
        content = [
            word for word in segmented_words(response) if word.lower() not in skipped[prompt]
        ]
        found.append(space.rows(" ".join(content)) or space.rows(response))
    return found
