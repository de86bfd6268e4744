"""Choosing a learner's settings by random search: exactly, or by a race of cheap fits."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from dtscore.modeling.learners import Learner, svr, xgboost

Split = tuple[np.ndarray, np.ndarray]
FoldError = Callable[[int, int], float]  # mean squared error of (candidate, fold)

_KEEP = 3  # a third of the candidates goes on to each next round
_RACE_TREES = (9, 24, 54)  # per candidate and round, over all inner folds together
_RACE_BINS = 32


@dataclass(frozen=True)
class Search:
    """`exact` fits every candidate in full; `fast` drops poor ones early, on cheaper fits."""

    method: Literal["fast", "exact"] = "fast"
    budget: int = 20
    inner_folds: int = 3


def tune(
    learner: Learner, x: np.ndarray, y: np.ndarray, fold_ids: np.ndarray, search: Search, seed: int
) -> dict[str, Any]:
    """The candidate settings with the least squared error over the inner folds."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # grid under the budget
        candidates = learner.candidates(x.shape[1], search.budget, seed)
    if len(candidates) == 1:
        return candidates[0]
    models = [learner.configured(settings, seed) for settings in candidates]
    splits = [(fold_ids != fold, fold_ids == fold) for fold in np.unique(fold_ids)]
    if search.method == "exact":
        return candidates[_race_folds(_full_error(models, x, y, splits), models, [len(splits)])]
    if all(map(_is_forest, models)):
        return candidates[_race_forests([model[-1] for model in models], x, y, splits)]
    if _is_built_like(learner, svr()):
        error = _kernel_error(models, x, y, splits)
    else:
        # By name first: other learners must work where XGBoost cannot be loaded.
        if type(learner.estimator).__name__ == "XGBRegressor" and _is_built_like(
            learner, xgboost()
        ):
            models = [model.set_params(max_bin=_RACE_BINS) for model in models]
        error = _full_error(models, x, y, splits)
    return candidates[_race_folds(error, models, [math.ceil(len(splits) / _KEEP), len(splits)])]


def _is_forest(model: BaseEstimator) -> bool:
    """Whether this is a forest alone in a pipeline's step `trees`, as the paper's learner is."""
    if not isinstance(model, Pipeline) or list(model.named_steps) != ["trees"]:
        return False
    return type(model[-1]) in (RandomForestRegressor, ExtraTreesRegressor)


def _is_built_like(learner: Learner, built_in: Learner) -> bool:
    """A shortcut suits only the estimator it was written for, not a user's variation of it."""
    tuned = set(learner.space_for(2)) == set(built_in.space_for(2))
    return tuned and repr(learner.estimator) == repr(built_in.estimator)


def _survivors(alive: list[int], errors: list[Any]) -> list[int]:
    """The best third, best first; a candidate whose error is not a number comes last."""
    order = np.argsort(errors, kind="stable")
    return [alive[position] for position in order[: math.ceil(len(alive) / _KEEP)]]


def _race_folds(error: FoldError, models: list[BaseEstimator], rounds: list[int]) -> int:
    """Successive halving; each round judges the candidates left on that many folds."""
    alive, known_error = list(range(len(models))), cache(error)
    for n_folds in rounds:
        errors = [[known_error(candidate, fold) for candidate in alive] for fold in range(n_folds)]
        alive = _survivors(alive, list(np.mean(errors, axis=0)))
    return alive[0]


def _full_error(
    models: list[BaseEstimator], x: np.ndarray, y: np.ndarray, splits: list[Split]
) -> FoldError:
    def error(candidate: int, fold: int) -> float:
        train, test = splits[fold]
        predicted = clone(models[candidate]).fit(x[train], y[train]).predict(x[test])
        return float(np.mean((np.ravel(predicted) - y[test]) ** 2))

    return error


def _kernel_error(
    models: list[BaseEstimator], x: np.ndarray, y: np.ndarray, splits: list[Split]
) -> FoldError:
    """SVR's error from one distance matrix per fold, which all candidates share."""
    latest: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def error(candidate: int, fold: int) -> float:
        train, test = splits[fold]
        if fold not in latest:
            latest.clear()
            scaled = StandardScaler().fit(x[train]).transform(x)
            distances = euclidean_distances(scaled, scaled[train], squared=True).astype(np.float32)
            latest[fold] = distances[train], distances[test]
        model = clone(models[candidate].regressor[-1]).set_params(kernel="precomputed", tol=0.02)
        # Without the floor, exp spends most of its time on numbers too small to matter.
        fit, held_out = (np.exp(np.maximum(d * -float(model.gamma), -50)) for d in latest[fold])
        mean, spread = y[train].mean(), y[train].std() or 1.0
        with config_context(assume_finite=True):
            predicted = model.fit(fit, (y[train] - mean) / spread).predict(held_out)
        return float(np.mean((mean + spread * predicted - y[test]) ** 2))

    return error


def _race_forests(
    forests: list[BaseEstimator], x: np.ndarray, y: np.ndarray, splits: list[Split]
) -> int:
    """Successive halving over the number of trees, keeping the trees of earlier rounds."""
    x = x.astype(np.float32)
    growing = [[clone(f).set_params(warm_start=True) for _ in splits] for f in forests]
    alive, grown = list(range(len(forests))), 1
    for total in _RACE_TREES:
        grown = max(grown + 1, round(total / len(splits)))
        errors = [
            np.mean(
                [
                    _full_size_error(small, grown, forests[candidate].n_estimators, x, y, split)
                    for small, split in zip(growing[candidate], splits, strict=True)
                ]
            )
            for candidate in alive
        ]
        alive = _survivors(alive, errors)
        if len(alive) == 1:
            break
    return alive[0]


def _full_size_error(
    small: BaseEstimator, trees: int, full_size: int, x: np.ndarray, y: np.ndarray, split: Split
) -> float:
    """The error of a full-size forest, estimated from a few of its trees.

    A forest of T trees errs by (variance among trees) / T more than an endless one. Left in, that
    term would favour settings with tame trees over those that make the best large forest.
    """
    train, test = split
    small.set_params(n_estimators=trees).fit(x[train], y[train])
    each = np.array([tree.predict(x[test], check_input=False) for tree in small.estimators_])
    excess = each.var(axis=0, ddof=1).mean() * (1 / trees - 1 / full_size)
    return float(np.mean((each.mean(axis=0) - y[test]) ** 2) - excess)
