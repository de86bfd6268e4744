"""Scores from an estimator that was refitted without the rows that it scores."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from dtscore.compute.store import Task, run_tasks
from dtscore.errors import InputError
from dtscore.features.text import twin_key
from dtscore.modeling.fitting import TEXT
from dtscore.modeling.folds import FOLDS, check_enough, held_out_by, held_out_groups, split_groups

_FEWEST_TO_LEARN = 10


def fit_and_predict(
    estimator: BaseEstimator, train: pd.DataFrame, questions: pd.DataFrame
) -> np.ndarray:
    if len(train) < _FEWEST_TO_LEARN:
        raise InputError(
            f"A fold leaves {len(train)} rated responses to learn from, and scoring needs at least "
            f"{_FEWEST_TO_LEARN}. Add data."
        )
    fitted = clone(estimator).fit(train.drop(columns="rating"), train["rating"].to_numpy(float))
    return np.ravel(fitted.predict(questions)).astype(float)


def without_duplicate(train: pd.DataFrame, test: pd.DataFrame) -> list[bool]:
    """Which test responses have no duplicate among the training rows."""
    seen = set(map(twin_key, train["prompt"], train["response"]))
    return [key not in seen for key in map(twin_key, test["prompt"], test["response"])]


def held_out_scores(
    estimator: BaseEstimator, tables: Mapping[str, pd.DataFrame], seed: int
) -> dict[str, pd.DataFrame]:
    """The tables with `predicted` and `unseen`, by five-fold cross-validation within each."""
    tests, tasks = [], []
    for name, table in tables.items():
        groups = held_out_groups(table)
        check_enough(groups, held_out_by(table), FOLDS, name)
        fold_ids = split_groups(groups, FOLDS, seed)
        known = table.filter(["participant", *TEXT, "rating"])
        for test in (fold_ids == fold for fold in range(FOLDS)):
            tests.append((name, test))
            tasks.append(Task(fit_and_predict, estimator, known[~test], known.loc[test, TEXT]))
    scored = {name: t.assign(predicted=np.nan, unseen=False) for name, t in tables.items()}
    for (name, test), predicted in zip(tests, run_tasks(tasks, "Refitting"), strict=True):
        scored[name].loc[test, "predicted"] = predicted
        unseen = without_duplicate(tables[name][~test], tables[name][test])
        scored[name].loc[test, "unseen"] = unseen
    return scored
