"""The paper's learners with the search spaces of its Table A1, and users' own."""

import importlib
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
from scipy.stats import loguniform, randint, uniform
from sklearn.base import BaseEstimator, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.model_selection import ParameterSampler
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

from dtscore.compute.fingerprint import is_library
from dtscore.errors import InputError, nearest

SearchSpace = Mapping[str, Any]
PAPER_TREES = 500


@dataclass(frozen=True)
class Learner:
    """A scikit-learn regressor with the space to tune it over.

    `search_space` is what `RandomizedSearchCV` takes, or a function from the number of features
    to that.
    """

    name: str
    estimator: BaseEstimator
    search_space: SearchSpace | Callable[[int], SearchSpace]

    def space_for(self, n_features: int) -> SearchSpace:
        return self.search_space(n_features) if callable(self.search_space) else self.search_space

    def candidates(self, n_features: int, budget: int, seed: int) -> list[dict[str, Any]]:
        """The settings that a random search tries."""
        space = self.space_for(n_features)
        return list(ParameterSampler(dict(space), budget, random_state=seed)) if space else [{}]

    def configured(self, settings: Mapping[str, Any], seed: int) -> BaseEstimator:
        """A new, unfitted estimator with these settings, and a seed wherever it has none."""
        estimator = clone(self.estimator).set_params(**clone(dict(settings), safe=False))
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return estimator.set_params(**dict.fromkeys(unseeded, seed))


@dataclass(frozen=True)
class ForestSpace:
    trees: int

    def __call__(self, n_features: int) -> SearchSpace:
        return {
            # ranger's extratrees rule still bootstraps.
            "trees": [
                RandomForestRegressor(self.trees),
                ExtraTreesRegressor(self.trees, bootstrap=True),
            ],
            "trees__max_features": randint(min(2, n_features), n_features + 1),
            # ranger's min.node.size counts bootstrap duplicates; scikit-learn counts distinct rows.
            "trees__min_samples_split": [max(2, round(0.632 * (k + 1))) for k in range(1, 11)],
        }


def forest(trees: int = PAPER_TREES) -> Learner:
    estimator = Pipeline([("trees", RandomForestRegressor(trees))])
    return Learner("forest", estimator, ForestSpace(trees))


def xgboost() -> Learner:
    space = {
        "n_estimators": randint(10, 201),
        "max_depth": randint(1, 21),
        "learning_rate": uniform(0.05, 0.25),
        "reg_alpha": uniform(0, 1),
        "reg_lambda": uniform(0, 1),
        "gamma": uniform(0, 5),
    }
    return Learner("xgboost", XGBRegressor(n_jobs=1, importance_type="total_gain"), space)


def _svr_space(gamma_divisor: int) -> SearchSpace:
    return {
        "regressor__svr__C": loguniform(2**-5, 2**5),
        "regressor__svr__gamma": loguniform(2**-5 / gamma_divisor, 2**5 / gamma_divisor),
    }


def svr(scaled: bool = False) -> Learner:
    """SVR as in R's e1071. `scaled` divides the gamma range by the number of features."""
    inner = make_pipeline(StandardScaler(), SVR(epsilon=0.1))
    estimator = TransformedTargetRegressor(inner, transformer=StandardScaler())
    if scaled:
        return Learner("svr_scaled", estimator, _svr_space)
    return Learner("svr", estimator, _svr_space(1))


def load_learner(source: str | Learner, trees: int = PAPER_TREES) -> Learner:
    """A built-in learner by name, or a user's as `module:object`."""
    if isinstance(source, Learner):
        return source
    built_in = {each.name: each for each in (forest(trees), xgboost(), svr(), svr(scaled=True))}
    if source in built_in:
        return built_in[source]
    module_name, colon, attribute = str(source).partition(":")
    if not colon:
        hint = nearest(module_name, built_in)
        raise InputError(f"There is no learner {source!r}. {hint} Name your own as module:object.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
        learner = getattr(module, attribute)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise InputError(f"The learner {source!r} cannot be loaded: {error}.") from error
    if not isinstance(learner, Learner):
        raise InputError(f"{source} must be a Learner(name, estimator, search_space).")
    if not is_library(module_name):
        cloudpickle.register_pickle_by_value(module)  # workers have no copy of the user's file
    return learner
