"""Time the fast search against RandomizedSearchCV inside cross_validate.

Both get the same candidates, outer and inner folds, seeds and cores, and nothing is stored.

    python benchmarks/tuning.py --space VECTORS [--jobs N]
"""

import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import typer
from sklearn.model_selection import GroupKFold, PredefinedSplit, RandomizedSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from dtscore.datasets import load_dataset
from dtscore.features.spaces import load_space
from dtscore.features.transformers import feature_set
from dtscore.modeling.fitting import tune_and_predict
from dtscore.modeling.folds import split_groups
from dtscore.modeling.learners import load_learner
from dtscore.modeling.search import Search
from dtscore.stats.metrics import rmse

SEED = 1


def fast(learner, features, table, folds, search):
    splits = [(table.iloc[train], table.iloc[test]) for train, test in folds.split()]
    fits = joblib.Parallel()(
        joblib.delayed(tune_and_predict)(learner, features, train, test, search, SEED)
        for train, test in splits
    )
    errors = [rmse(f.predicted, test["rating"]) for f, (_, test) in zip(fits, splits, strict=True)]
    return np.mean(errors)


def baseline(learner, features, table, folds, search):
    space = learner.space_for(features.fit_transform(table).shape[1])
    if "trees" in space:  # the forests are candidates themselves, so they are seeded here
        space["trees"] = [forest.set_params(random_state=SEED) for forest in space["trees"]]
    searcher = RandomizedSearchCV(
        learner.configured({}, SEED),
        space,
        n_iter=search.budget,
        cv=GroupKFold(search.inner_folds, shuffle=True, random_state=SEED),
        scoring="neg_mean_squared_error",
        random_state=SEED,
        n_jobs=joblib.effective_n_jobs(None),
    )
    scores = cross_validate(
        make_pipeline(features, searcher),
        table,
        table["rating"],
        cv=folds,
        scoring="neg_root_mean_squared_error",
        params={"randomizedsearchcv__groups": table["group"].to_numpy()},
        n_jobs=1,
        error_score="raise",
    )
    return -scores["test_score"].mean()


def main(
    space: str = "glove-wiki-gigaword-100",
    dataset: str = "silvia-2008",
    budget: int = 20,
    outer_folds: int = 5,
    jobs: int = joblib.cpu_count(only_physical_cores=True),
    out: Path = Path("reports/benchmarks/tuning.csv"),
):
    table = load_dataset(dataset)[["prompt", "response", "rating"]]
    table["group"] = np.arange(len(table))
    features = feature_set("all", load_space(space).subset([*table.prompt, *table.response]))
    folds = PredefinedSplit(split_groups(table["group"].to_numpy(), outer_folds, SEED))
    rows = []
    for name in ("svr", "xgboost", "forest"):
        row = {"learner": name}
        for prefix, method in (("", fast), ("baseline_", baseline)):
            with (
                joblib.parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1),
                threadpool_limits(1),
            ):
                start = time.perf_counter()
                error = method(load_learner(name), features, table, folds, Search("fast", budget))
            row |= {f"{prefix}seconds": time.perf_counter() - start, f"{prefix}rmse": error}
            print(row, flush=True)
        rows.append(row)
    result = pd.DataFrame(rows)[["learner", "seconds", "baseline_seconds", "rmse", "baseline_rmse"]]
    out.parent.mkdir(parents=True, exist_ok=True)
    result.round(4).to_csv(out, index=False)
    print(f"{result.baseline_seconds.sum() / result.seconds.sum():.1f} times as fast in all")


if __name__ == "__main__":
    typer.run(main)
