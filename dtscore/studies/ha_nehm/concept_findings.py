"""Sentences and page-sized tables for the concept-scoring notebook."""

import pandas as pd

from dtscore.datasets.account import counted, listed
from dtscore.stats.review_curves import RANDOM_DRAWS
from dtscore.studies.ha_nehm.concept_study import FOLDS, MIN_CASES, ConceptStudy
from dtscore.studies.ha_nehm.corpus_error import MIN_CORPORA

_REVIEW = ["share", "original", "removed", "removed_random", "corrected", "corrected_random"]


def limits(study: ConceptStudy) -> str:
    """The size of the data, and what it is too small for."""
    table, rare = study.table, study.counts["target"][~study.counts["modelled"]].tolist()
    questions = table["prompt"].nunique()
    parts = [
        f"There are {counted(len(table), 'coded answer')} to {counted(questions, 'question')}, "
        f"from {counted(table['participant'].nunique(), 'student')}."
    ]
    if rare:
        parts.append(
            f"Too rare to model (under {MIN_CASES} answers with or without): {listed(rare)}."
        )
    if questions == 1:
        parts.append("One question cannot be split by question.")
    if questions < MIN_CORPORA:
        parts.append(
            f"The corpus level needs {MIN_CORPORA} questions, so its correlations and its "
            "regression are undefined here."
        )
    return " ".join(parts)


def paper_rows(review: pd.DataFrame, detectors: list[str]) -> pd.DataFrame:
    """Tables 1 and 3: the rows of some detectors, with random flagging beside each result."""
    rows = review[review["detector"].isin(detectors)]
    return rows[["split", "target", "detector", *_REVIEW]]


def distance_gains(review: pd.DataFrame, share: float = 0.2) -> pd.DataFrame:
    """Kappa with the most distant answers checked, averaged over concepts."""
    rows = review[review["detector"].str.startswith("distance") & (review["share"] == share)]
    return rows.groupby(["split", "detector"], sort=False)[_REVIEW].mean().reset_index()


def starred(table: pd.DataFrame, rows: list[str], columns: str, value: str = "r") -> pd.DataFrame:
    """One statistic as a wide table of text, marked by its p as the paper marks it."""
    marks = table["p"].map(lambda p: "‡" if p < 0.01 else "†" if p < 0.05 else "")
    cells = (table[value].map("{:.2f}".format) + marks).where(table[value].notna(), "undefined")
    return wide(table.assign(cell=cells), rows, columns, "cell")


def readable_p(table: pd.DataFrame) -> pd.DataFrame:
    """With a tiny p as a bound, since rounding would show it as zero."""
    shown = table["p"].map("{:.3f}".format, na_action="ignore").astype(object)
    return table.assign(p=shown.mask(table["p"] < 0.001, "<0.001"))


def wide(table: pd.DataFrame, rows: list[str], columns: str, value: str) -> pd.DataFrame:
    """A long table made wide, in its own order."""
    cells = table.set_index([*rows, columns])[value].unstack()
    order = table.drop_duplicates(rows).set_index(rows).index
    return cells.reindex(index=order, columns=table[columns].unique()).reset_index()


def headline(study: ConceptStudy, agreement: pd.DataFrame, review: pd.DataFrame) -> str:
    target = study.concepts[0]
    kappas = agreement[agreement["target"] == target].set_index("split")["kappa"]
    row = review.query(
        "split == 'student' and target == @target and detector == 'probability' and share == 0.2"
    ).iloc[0]
    unseen = f" and {kappas['question']:.2f} for new questions" if "question" in kappas else ""
    return (
        f"On {study.name}, the model of {target!r} agrees with the coders at kappa "
        f"{kappas['student']:.2f} for new students{unseen}. For new students, correcting the least "
        f"confident 20% gives {row['corrected']:.2f}, against {row['corrected_random']:.2f} for a "
        "random 20%."
    )


def regression_verdict(regression: pd.DataFrame) -> str:
    if regression["mae"].isna().all():
        return f"There are too few questions for the regression, which needs {MIN_CORPORA}."
    return " ".join(
        f"Split by {split}, the regression beats a constant for "
        f"{listed(rows['target'][rows['beats_constant']]) or 'no concept'}."
        for split, rows in regression.groupby("split", sort=False)
    )


def methods(study: ConceptStudy) -> str:
    likeness = (
        ", and from their overlap with the question's reference answers"
        if (study.table["reference"] != "").any()
        else ""
    )
    return (
        f"Following Ha and Nehm, one binary model was trained for each of "
        f"{counted(len(study.concepts), 'concept')} in {study.name}, from the answers' words"
        f"{likeness}. Every answer was scored out of fold, in up to {FOLDS} folds that kept "
        f"students, or else questions, together (seed {study.seed}). Within each training fold, "
        "three-fold cross-validation chose among 16 models: logistic regression or linear SVM, "
        "words with or without word pairs, Boolean or TF-IDF weights, and equal or balanced class "
        "weights. The logistic model with the best kappa gave the scores and probabilities. A "
        f"score was flagged when its probability lay within {study.cutoff:g} of 0.5, or when the "
        "models best in kappa, precision and recall disagreed. Distance was the cosine distance to "
        f"the nearest training answer. Random flagging is the mean of {RANDOM_DRAWS} draws. "
        "A question's error rate was regressed on its flagged share, and judged leaving one "
        "question out."
    )
