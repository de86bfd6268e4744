"""Out-of-fold predictions, and the tables made from them."""

from collections import defaultdict
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from dtscore.stats.metrics import accuracy, person_correlation, resampled_interval

CELL = ["dataset", "space", "learner", "feature_set", "folds", "embedding", "search"]
MEASURES = ["rmse", "r_response", "r_person"]


class Results:
    """The predictions of a comparison, each for rows that its model never saw."""

    def __init__(self) -> None:
        self._parts: list[tuple[dict[str, Any], pd.DataFrame, np.ndarray]] = []

    def add(self, labels: dict[str, Any], test: pd.DataFrame, predicted: np.ndarray) -> None:
        ordered = {name: labels[name] for name in CELL} | labels
        self._parts.append((ordered, test, predicted))

    def predictions(self) -> pd.DataFrame:
        """One row per response, cell and replication, with its `fold` and its `row` in the data."""
        frames = [
            pd.DataFrame(labels, index=test.index)
            .assign(row=test.index, **test.filter(["participant", "prompt", "response", "rating"]))
            .assign(predicted=predicted)
            for labels, test, predicted in self._parts
        ]
        return pd.concat(frames, ignore_index=True)

    def fold_scores(self) -> pd.DataFrame:
        """The measures within each outer fold."""
        return pd.DataFrame([labels | accuracy(p, test) for labels, test, p in self._parts])

    def scores(self) -> pd.DataFrame:
        """Per cell and replication: the measures averaged over folds, and person r pooled."""
        keys = [*CELL, "replication"]
        scores = self.fold_scores().groupby(keys, sort=False)[MEASURES].mean()
        parts = defaultdict(list)
        for labels, test, predicted in self._parts:
            rows = test.filter(["participant", "rating"]).assign(predicted=predicted)
            parts[tuple(labels[key] for key in keys)].append(rows)
        pooled = (pd.concat(parts[key], ignore_index=True) for key in scores.index)
        scores["r_person_pooled"] = [person_correlation(t["predicted"], t) for t in pooled]
        scores = scores.reset_index()
        # A constant differs between folds, which is no correlation.
        scores.loc[scores["learner"] == "constant", "r_person_pooled"] = np.nan
        return scores

    def differences(self) -> pd.DataFrame:
        """Each pair of learners' difference in RMSE on the same folds, with a 95% interval."""
        scores = self.fold_scores().query("learner != 'constant'")
        keys = [name for name in CELL if name != "learner"]
        rows = []
        for values, cell in scores.groupby(keys, sort=False):
            paired = cell.pivot(index=["replication", "fold"], columns="learner", values="rmse")
            for first, second in combinations(cell["learner"].unique(), 2):
                gaps = paired[first] - paired[second]
                rows.append([*values, first, second, *resampled_interval(gaps, cell["fold"].max())])
        columns = [*keys, "learner", "versus", "rmse_difference", "low", "high"]
        return pd.DataFrame(rows, columns=columns)


def cell_means(scores: pd.DataFrame) -> pd.DataFrame:
    """`Results.scores` averaged over replications."""
    means = scores.drop(columns="replication").groupby(CELL, sort=False).mean()
    return means.reset_index()
