"""Sentences for the notebooks on Studies 1 and 2 and the variants."""

import pandas as pd

from dtscore.features.spaces import space_name
from dtscore.modeling.design import Design
from dtscore.studies.buczak.comparison import Comparison
from dtscore.studies.buczak.transfer import DRAWS, Transfer

_FOLDS = {
    "random": "at random",
    "participant": "keeping each participant's responses together",
    "text": "keeping identical responses together",
}
_COMPOSITIONS = {
    "sum": "summed",
    "pad": "set side by side with zero padding",
    "pca": "summed and reduced to their first principal components",
}
_SEARCHES = {
    "exact": "exact (every candidate fitted in full)",
    "fast": "fast (successive halving on cheaper fits, then a full-size fit)",
}
MAPPED_WITH = 50


def brief(table: pd.DataFrame) -> pd.DataFrame:
    """Without the settings that all rows share, which the methods paragraph gives."""
    settings = table.filter(["space", "feature_set", "folds", "embedding", "search"])
    return table.drop(columns=[name for name in settings if settings[name].nunique() <= 1])


def by_learner(variants: pd.DataFrame) -> pd.DataFrame:
    keys = ["dataset", "variant"]
    wide = variants.pivot_table("r_response", keys, "learner", sort=False).reset_index()
    return wide.sort_values("dataset", kind="stable")


def best_cells(means: pd.DataFrame) -> str:
    said = []
    for dataset, cells in means.groupby("dataset", sort=False):
        constant = cells["learner"] == "constant"
        best = cells[~constant].nsmallest(1, "rmse").iloc[0]
        said.append(
            f"On {dataset}, {best.learner} with the feature set “{best.feature_set}” does best: "
            f"r = {best.r_response:.2f} with the raters, RMSE {best.rmse:.2f} against "
            f"{cells.loc[constant, 'rmse'].iloc[0]:.2f} for a constant."
        )
    return " ".join(said)


def clear_differences(differences: pd.DataFrame) -> str:
    clear = (differences["low"] > 0) | (differences["high"] < 0)
    return f"{clear.sum()} of the {len(differences)} intervals leave out zero."


def transfer(scores: pd.DataFrame) -> str:
    said = []
    for (train, test), rows in scores.query("prompts == 'all'").groupby(["train", "test"]):
        constant = rows["learner"] == "constant"
        beating = rows.loc[~constant, "rmse"] < rows.loc[constant, "rmse"].iloc[0]
        said.append(
            f"From {train} to {test}, r reaches {rows['r_response'].max():.2f}, and "
            f"{beating.sum()} of {len(beating)} models beat the constant's RMSE."
        )
    return " ".join(said)


def with_features(rows: pd.DataFrame, feature_set: str) -> pd.DataFrame:
    """The rows of one feature set, and the constant's."""
    return rows[rows["feature_set"].isin([feature_set, "none"])]


def mapping(curves: pd.DataFrame) -> str:
    rows = curves[curves["n_rated"] == MAPPED_WITH]
    if rows.empty:
        return f"The data sets are too small to try a mapping from {MAPPED_WITH} ratings."
    wins = rows["mapped"] < rows[["unmapped", "own_mean"]].min(axis=1)
    return (
        f"With {MAPPED_WITH} of the new lab's ratings, the mapped model beats both the unmapped "
        f"one and the lab's own mean in {wins.sum()} of the {len(wins)} cases shown."
    )


def variants(scores: pd.DataFrame) -> str:
    changes = scores[scores["kind"] != "baseline"].groupby("variant")["rmse_difference"].mean()
    if changes.empty:
        return "No variant was asked for."
    return (
        f"Averaged over learners and data sets, the variants change RMSE by between "
        f"{changes.min():+.3f} ({changes.idxmin()}) and {changes.max():+.3f} ({changes.idxmax()})."
    )


def tuning(design: Design) -> str:
    """How the features were made and the learners tuned."""
    spaces = ", ".join(map(space_name, design.spaces))
    learners = [learner.name for learner in design.resolved_learners]
    trees = f" Forests had {design.trees} trees." if "forest" in learners else ""
    return (
        f"Word vectors came from {spaces} and were {_COMPOSITIONS[design.embedding]}. The learners "
        f"({', '.join(learners)}) were tuned by random search over {design.budget} candidates with "
        f"{design.inner_folds}-fold cross-validation within the training data; the search was "
        f"{_SEARCHES[design.search]}.{trees} The seed was {design.seed}."
    )


def study1_methods(comparison: Comparison) -> str:
    count = comparison.replications
    return (
        f"The mean rating of each response was predicted in nested resampling with "
        f"{comparison.outer_folds} outer folds, drawn {_FOLDS[comparison.folds]}, in {count} "
        f"replication{'s' * (count > 1)}. {tuning(comparison)}"
    )


def study2_methods(study: Transfer) -> str:
    return (
        f"Models were fitted to one data set and tested on another. {tuning(study)} Predictions "
        "were mapped to the new lab's scale by a least-squares line whose slope was drawn slightly "
        f"towards 1, and judged on the other responses in {DRAWS} random draws."
    )
