"""The three detectors for predicted ratings: spread, disagreement and distance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone

from dtscore.modeling.folds import split_groups
from dtscore.modeling.learners import load_learner
from dtscore.studies.ha_nehm.answers import tfidf_distance

LEARNERS = ["forest", "xgboost", "svr"]
_CALIBRATION_FOLDS = 5
_BINS = 32  # XGBoost errs much the same with fewer bins, in a fraction of the time


def small_models(
    settings: Mapping[str, Mapping[str, Any]], trees: int, seed: int
) -> dict[str, BaseEstimator]:
    """Each learner with its tuned `settings`, made quick enough to be fitted six times a fold."""
    models = {name: load_learner(name).configured(settings[name], seed) for name in LEARNERS}
    models["forest"][-1].set_params(n_estimators=trees)
    models["xgboost"].set_params(max_bin=_BINS)
    return models


def detect(
    models: Mapping[str, BaseEstimator],
    features: TransformerMixin,
    train: pd.DataFrame,
    test: pd.DataFrame,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Spread and distance for `train`, out of fold, and for `test`, which has no ratings.

    The first table also has each learner's predictions.
    """

    def run(names: list[str], known: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
        fitted = clone(features).fit(known)
        x, x_new = fitted.transform(known), fitted.transform(new)
        fits = {name: clone(models[name]).fit(x, known["rating"]) for name in names}
        columns = {name: fit.predict(x_new) for name, fit in fits.items()}
        trees = fits["forest"][-1].estimators_
        columns["spread"] = np.std([tree.predict(x_new) for tree in trees], axis=0)
        columns["distance"] = tfidf_distance(known["response"], new["response"])
        return pd.DataFrame(columns, index=new.index, dtype=float)

    train, test = train.reset_index(drop=True), test.reset_index(drop=True)
    groups = train["group"].to_numpy()
    folds = split_groups(groups, min(_CALIBRATION_FOLDS, len(set(groups))), seed)
    inner = [run(LEARNERS, train[folds != fold], train[folds == fold]) for fold in np.unique(folds)]
    return pd.concat(inner).sort_index(), run(["forest"], train, test).drop(columns="forest")
