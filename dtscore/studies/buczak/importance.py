"""What the forest and XGBoost rely on: importance, partial dependence and SHAP values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.pipeline import FeatureUnion, Pipeline

from dtscore.compute.store import Task, run_tasks
from dtscore.features.transformers import Composition
from dtscore.modeling.design import TEXT, Case, Split
from dtscore.modeling.learners import Learner
from dtscore.studies.buczak.comparison import Comparison

NAMED, COMBINED = "meta+embedding-based", "all"
SHUFFLES = 5
SHAP_ROWS = 300
_DEPENDENCE_ON = ("similarity", "n_words")
_COMPONENT = r"^d\d+$"


class Shap(NamedTuple):
    """Each feature's part in some predictions, with the embedding's components as one feature."""

    rows: pd.DataFrame  # prompt, response and predicted
    features: pd.DataFrame
    parts: pd.DataFrame
    average: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Importance(Comparison):
    """Models tuned and fitted on Study 1's first training fold, and examined on its test fold."""

    learners: Sequence[str | Learner] = ("forest", "xgboost")
    feature_sets: Sequence[str] = (NAMED, COMBINED)
    embedding: Composition = "pca"

    def _n_splits(self) -> int:
        return len(self.datasets)

    def splits(self) -> Iterator[Split]:
        return (s for s in super().splits() if s.labels["replication"] == s.labels["fold"] == 1)

    def importances(self) -> pd.DataFrame:
        """Each feature's share of the built-in importance, and the rise in RMSE when shuffled."""
        return self._stacked(0)

    def dependence(self) -> pd.DataFrame:
        """The mean prediction when every held-out response is given one value of a feature."""
        return self._stacked(1)

    def shap(self, learner: str, prompt: str = "", response: str = "") -> Shap:
        """The combined model of the first data set, on held-out responses.

        The first row is `response`, or else the held-out one with the highest prediction.
        """
        case, settings, predicted = next(
            (case, fit.settings, fit.predicted)
            for case, fit in zip(self.cases, self.fits(), strict=True)
            if (case.labels["learner"], case.labels["feature_set"]) == (learner, COMBINED)
        )
        held_out = case.split.questions
        chosen = held_out.iloc[[int(predicted.argmax())]]
        if response:
            chosen = pd.DataFrame([[prompt or held_out["prompt"].iloc[0], response]], columns=TEXT)
        others = held_out.sample(min(SHAP_ROWS, len(held_out)), random_state=self.seed)
        rows = pd.concat([chosen, others], ignore_index=True)
        features = self.features_for(pd.concat([case.split.train, rows]))
        transformer = features[case.labels["space"], COMBINED]
        task = Task(_explain, _model(case, settings), transformer, case.split.train, rows)
        return run_tasks([task], "SHAP values")[0]

    @cached_property
    def _examined(self) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
        tasks = [
            Task(_examine, _model(c, fit.settings), c.features, s.train, rated, s.seed)
            for c, fit in zip(self.cases, self.fits(), strict=True)
            for s in [c.split]
            for rated in [s.test[[*TEXT, "rating"]]]
        ]
        return run_tasks(tasks, "Shuffling features")

    def _stacked(self, part: int) -> pd.DataFrame:
        keys = ["dataset", "space", "learner", "feature_set"]
        frames = {
            tuple(case.labels[key] for key in keys): examined[part]
            for case, examined in zip(self.cases, self._examined, strict=True)
        }
        return pd.concat(frames, names=keys).reset_index(keys).reset_index(drop=True)


def _model(case: Case, settings: dict[str, Any]) -> BaseEstimator:
    return case.learner.configured(settings, case.split.seed)


def _fitted(
    model: BaseEstimator, features: FeatureUnion, train: pd.DataFrame, rows: pd.DataFrame
) -> tuple[BaseEstimator, pd.DataFrame]:
    """The fitted trees, and the features of `rows`."""
    features = clone(features).fit(train)
    model = clone(model).fit(features.transform(train), train["rating"].to_numpy(float))
    x = pd.DataFrame(features.transform(rows), columns=features.get_feature_names_out())
    return model[-1] if isinstance(model, Pipeline) else model, x


def _examine(
    model: BaseEstimator, features: FeatureUnion, train: pd.DataFrame, test: pd.DataFrame, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    trees, x = _fitted(model, features, train, test)
    shuffled = permutation_importance(
        trees,
        x.to_numpy(),
        test["rating"],
        scoring="neg_root_mean_squared_error",
        n_repeats=SHUFFLES,
        random_state=seed,
    )
    importances = pd.DataFrame(
        {
            "feature": x.columns,
            "importance": trees.feature_importances_.astype(float),
            "permutation": shuffled.importances_mean,
            "permutation_sd": shuffled.importances_std,
        }
    )
    importances["rank"] = importances["importance"].rank(ascending=False, method="min").astype(int)
    curves = []
    for name in _DEPENDENCE_ON:
        column = x.columns.get_loc(name)
        grid = np.unique(np.quantile(x[name], np.linspace(0.02, 0.98, 25), method="nearest"))
        found = partial_dependence(
            trees, x.to_numpy(), [column], custom_values={column: grid}, method="brute"
        )
        curves.append(pd.DataFrame({"feature": name, "value": grid, "predicted": found.average[0]}))
    return importances.sort_values("rank", kind="stable"), pd.concat(curves)


def _explain(
    model: BaseEstimator, features: FeatureUnion, train: pd.DataFrame, rows: pd.DataFrame
) -> Shap:
    import shap  # slow to import

    trees, x = _fitted(model, features, train, rows)
    explained = shap.TreeExplainer(trees)(x.to_numpy())
    parts = pd.DataFrame(explained.values, columns=x.columns, dtype=float)
    components = parts.filter(regex=_COMPONENT)
    return Shap(
        rows.assign(predicted=trees.predict(x.to_numpy())),
        x.drop(columns=components.columns),
        parts.drop(columns=components.columns).assign(embedding=components.sum(axis=1)),
        float(np.ravel(explained.base_values)[0]),
    )
