"""Sentences for the notebook on low-confidence ratings."""

import pandas as pd

from dtscore.features.spaces import space_name
from dtscore.stats.review_curves import RANDOM_DRAWS
from dtscore.studies.ha_nehm.rating_study import MIN_CORPUS, RatingStudy
from dtscore.studies.ha_nehm.rating_tables import HOME


def reading(needed: pd.DataFrame) -> str:
    """The answer to: how many responses must a person read?"""
    counts = [
        f"{row.read_flagged:,} of the {row.responses:,} responses of {row.dataset} "
        f"({row.read_random:,} if picked at random)"
        if row.read_flagged
        else f"none of {row.dataset}, where r is already {row.r_unchecked:.2f}"
        for row in needed.itertuples()
    ]
    first = needed.iloc[0]
    return (
        f"To bring the {first['learner']} model's scores to r = {first['target_r']:g} with the "
        f"raters, starting with the least confident, a person must rate {' and '.join(counts)}."
    )


def against_random(review: pd.DataFrame) -> pd.DataFrame:
    """At how many of the shares from 5% to 50% the combined detector beats random flagging."""
    rows = review[(review["detector"] == "combined") & review["share"].between(0.05, 0.5)]
    better = rows["metric"].map({"r": 1, "rmse": -1})
    wins = rows[["dataset", "learner", "metric"]].assign(
        shares=1,
        wins_removing=better * (rows["removed"] - rows["removed_random"]) > 0,
        wins_correcting=better * (rows["corrected"] - rows["corrected_random"]) > 0,
    )
    return wins.groupby(["dataset", "learner", "metric"]).sum().reset_index()


def shift_verdict(shift: pd.DataFrame) -> str:
    away = shift[shift["shift"] != HOME]
    if away.empty:
        return (
            "No shift can be shown: that takes two prompts or data sets with at least "
            f"{MIN_CORPUS} rated responses each."
        )
    return " ".join(
        f"{kind.capitalize()}: the intervals cover {rows['coverage'].min():.0%} to "
        f"{rows['coverage'].max():.0%}, and the warning is raised for {rows['warned'].sum()} of "
        f"{len(rows)} corpora."
        for kind, rows in shift.groupby("shift", sort=False)
    )


def methods(study: RatingStudy) -> str:
    design = study.comparison
    return (
        f"A forest ({design.trees} trees), XGBoost and SVR predicted the mean rating from all "
        f"features of Buczak et al. in the space {space_name(design.spaces[0])}, tuned over "
        f"{design.budget} candidates within each of {design.outer_folds} outer folds (seed "
        f"{design.seed}). Ha and Nehm's detectors were carried over as the standard deviation "
        f"among {study.trees} trees of the forest, the standard deviation among the three "
        "learners, and the mean TF-IDF cosine distance to the five nearest training responses. "
        "Within each training fold, five-fold cross-validation with the tuned settings gave errors "
        "from which an additive model learned the expected absolute error, given the detectors and "
        f"the prediction. The {study.coverage:.0%} intervals are normalised conformal intervals: "
        "the expected error times a factor calibrated on those errors. No rating of a test fold "
        f"was used for either. Random flagging is the mean of {RANDOM_DRAWS} draws."
    )
