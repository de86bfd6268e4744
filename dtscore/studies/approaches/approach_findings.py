"""Sentences for the comparison of approaches."""

from importlib.metadata import version

import pandas as pd

from dtscore.features.spaces import space_name
from dtscore.studies.buczak.comparison import Comparison
from dtscore.studies.ha_nehm.concept_findings import wide


def headline(accuracy: pd.DataFrame) -> str:
    """The best approach of each kind."""
    sentences = []
    for name, rows in accuracy.dropna(subset="r_response").groupby("dataset", sort=False):
        best = rows.sort_values("r_response", ascending=False).drop_duplicates("kind")
        kinds = [f"{r.r_response:.2f} for {r.kind} ({r.approach})" for r in best.itertuples()]
        sentences.append(f"On {name}, the best r with the raters is {', '.join(kinds)}.")
    return " ".join(sentences) or "No approach has a correlation: the folds are too small."


def unseen(accuracy: pd.DataFrame) -> str:
    sentences = []
    for name, rows in accuracy.groupby("dataset", sort=False):
        sentence = f"On {name}, {rows['unseen_share'].iloc[0]:.0%} of the responses are unseen"
        for best in rows.dropna(subset="r_unseen").nlargest(1, "r_unseen").itertuples():
            sentence += f", and {best.approach} does best on them (r = {best.r_unseen:.2f})"
        sentences.append(f"{sentence}.")
    return " ".join(sentences)


def sizes(shifts: pd.DataFrame) -> pd.DataFrame:
    return wide(shifts, ["dataset", "approach"], "change", "absolute_shift_sd")


def robustness(shifts: pd.DataFrame, ours: str) -> str:
    """Which approach moves least, and what moves ours most."""
    sentences = []
    for name, rows in shifts.dropna(subset="shift_sd").groupby("dataset", sort=False):
        moved = rows.groupby("approach")["absolute_shift_sd"].mean()
        sentences.append(
            f"On {name}, over all changes, {moved.idxmin()} moves least ({moved.min():.2f} "
            f"standard deviations) and {moved.idxmax()} most ({moved.max():.2f})."
        )
        for worst in rows[rows["approach"] == ours].nlargest(1, "shift_sd").itertuples():
            sentences.append(
                f"With {ours}, the most rewarding change is {worst.change}: {worst.shift:+.2f} "
                f"rating points, or {worst.shift_sd:+.2f} standard deviations."
            )
    return " ".join(sentences)


def methods(plan: Comparison, encoder: str, altered: int) -> str:
    return (
        f"Every approach was fitted and tested on the same {plan.outer_folds} random folds (seed "
        f"{plan.seed}), with word vectors from {space_name(plan.spaces[0])}. Semantic distance and "
        "the clusters left out stop words and the prompt's words. A line fitted in the training "
        "fold put distances on the rating scale, which leaves r as it is. Inverse document "
        "frequencies came from the training responses. Each prompt's training responses were cut "
        "into Ward clusters, whose size was chosen by three-fold cross-validation. The stepwise "
        f"regression chose among eight surface features by AIC. A forest ({plan.trees} trees), "
        f"XGBoost and SVR were tuned over {plan.budget} candidates within each training fold. The "
        f"scorer of dtscore {version('dtscore')} used the frozen encoder {encoder}. Accuracy is "
        "the mean over folds, except person-level r, which pools them. Intervals of differences "
        "use Nadeau and Bengio's correction. For robustness, up to "
        f"{altered} responses of each test fold were altered in each of four ways; those intervals "
        "are clustered by participant."
    )
