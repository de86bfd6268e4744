"""Sentences for the notebooks on the data, their features and feature importance."""

import pandas as pd

from dtscore.studies.buczak.comparison_findings import tuning
from dtscore.studies.buczak.exploration import Tables
from dtscore.studies.buczak.importance import NAMED, SHAP_ROWS, SHUFFLES, Importance, Shap


def agreement(tables: Tables, iccs: pd.DataFrame) -> str:
    return " ".join(
        f"{row.dataset} has {len(tables[row.dataset]):,} rated responses"
        + (
            "; its raters' agreement cannot be estimated."
            if pd.isna(row.icc)
            else f", and its {row.raters} raters agree at ICC(2,k) = {row.icc:.2f}."
        )
        for row in iccs.itertuples()
    )


def agreement_methods(iccs: pd.DataFrame) -> str:
    said = [f"{row.dataset}: {row.method}" for row in iccs.itertuples()]
    return " ".join(["A response's rating is the mean over its raters.", *said])


def strongest_features(correlations: pd.DataFrame) -> str:
    strongest = correlations.sort_values("r_with_rating", key=abs).dropna(subset="r_with_rating")
    said = [
        f"{row.feature} on {row.dataset} (r = {row.r_with_rating:.2f})"
        for row in strongest.groupby("dataset").tail(1).sort_index().itertuples()
    ]
    return f"The single feature most related to the rating is {', and '.join(said)}."


def feature_methods(coverage: pd.DataFrame) -> str:
    known = ", ".join(f"{row.share_known:.1%} in {row.dataset}" for row in coverage.itertuples())
    return (
        "Responses were cleaned and cut into runs of letters and digits. Each word was looked up "
        f"in {coverage['space'].iloc[0]} as typed, then in lower case; of all words, it knew "
        f"{known}. Here the threshold for high components was learned from each whole data set; "
        "the comparison studies learn it from training folds alone."
    )


def leading_features(importances: pd.DataFrame) -> str:
    models = importances[importances["feature_set"] == NAMED].groupby(["dataset", "learner"])
    said = []
    for column in ("importance", "permutation"):
        firsts = importances.loc[models[column].idxmax(), "feature"].value_counts()
        said.append(f"{firsts.index[0]} leads in {firsts.iloc[0]} of {len(models)} models")
    return (
        f"Among the seven named features, {said[0]} by built-in importance, and {said[1]} when "
        "features are shuffled in held-out responses."
    )


def one_score(shap: Shap, show_text: bool) -> str:
    row, parts = shap.rows.iloc[0], shap.parts.iloc[0]
    response = f"“{row.response}”" if show_text else "The chosen response"
    largest = parts.abs().idxmax()
    return (
        f"{response} (prompt: {row.prompt}) scores {row.predicted:.2f}, against an average of "
        f"{shap.average:.2f}. The largest part, {parts[largest]:+.2f}, comes from {largest}."
    )


def importance_methods(study: Importance) -> str:
    return (
        f"Models were fitted to all but one of {study.outer_folds} folds and examined on the last. "
        f"{tuning(study)} Built-in importance is the reduction of squared error for the forest and "
        f"the total gain for XGBoost. Each feature was shuffled {SHUFFLES} times. SHAP values are "
        f"TreeSHAP's, for up to {SHAP_ROWS} held-out responses."
    )
