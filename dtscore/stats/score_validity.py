"""Evidence on person scores that takes no human ratings.

`people` has a row per participant, with `fluency`, `elaboration` and the scores to be judged.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from dtscore.stats.metrics import correlation
from dtscore.stats.person_estimates import FEWEST, residuals
from dtscore.stats.validity import Unavailable

CONTROLS = ["fluency", "elaboration"]
_ROUNDING_ERROR = 1e-9


def partial_correlation(
    first: pd.Series, second: pd.Series, controls: pd.DataFrame | None = None
) -> dict[str, float]:
    """r once `controls` are held constant, with Fisher's 95% interval, on the complete rows."""
    rows = pd.concat([first, second, controls], axis=1, ignore_index=True).astype(float).dropna()
    held = rows.iloc[:, 2:]
    held = held.loc[:, held.nunique() > 1]  # fluency is constant where the task fixes it
    left = [residuals(rows[column], held) for column in (0, 1)] if len(rows) >= FEWEST else []
    if not left or min(part.std() for part in left) < _ROUNDING_ERROR:
        return {"participants": len(rows), "r": np.nan, "low": np.nan, "high": np.nan}
    r = correlation(*left)
    reach = stats.norm.ppf(0.975) / np.sqrt(len(rows) - 3 - held.shape[1])
    with np.errstate(divide="ignore"):  # a perfect correlation has no uncertainty
        low, high = np.tanh(np.arctanh(r) + np.array([-reach, reach]))
    return {"participants": len(rows), "r": r, "low": low, "high": high}


def confound_correlations(people: pd.DataFrame, scores: Sequence[str]) -> pd.DataFrame:
    """How far each person score goes with the number of ideas, and with their length."""
    rows = [
        {"score": score, "with": control} | partial_correlation(people[score], people[control])
        for score in scores
        for control in CONTROLS
    ]
    return _defined(pd.DataFrame(rows), f"it takes {FEWEST} participants who differ")


def criterion_correlations(
    people: pd.DataFrame, scores: Sequence[str], criterion: pd.Series
) -> pd.DataFrame:
    """Each person score's r with an outside measure: plain, and given fluency and length."""
    rows = [
        {"criterion": criterion.name, "score": score, "given": given}
        | partial_correlation(people[score], criterion, controls)
        for score in scores
        for given, controls in {"nothing": None, "fluency and length": people[CONTROLS]}.items()
    ]
    reason = f"“{criterion.name}” needs differing numbers for {FEWEST} participants or more"
    return _defined(pd.DataFrame(rows), reason)


def subgroup_differences(
    people: pd.DataFrame, scores: Sequence[str], groups: pd.Series
) -> pd.DataFrame:
    """Each group's mean, and its difference from everyone else with Welch's 95% interval.

    `d` is that difference in pooled standard deviations. Small groups get no row of their own.
    """
    labels = group_labels(groups)
    rows = []
    for score in scores:
        values = people[score].reindex(labels.index).dropna().astype(float)
        for name, inside in values.groupby(labels):
            others = values.drop(inside.index)
            if min(len(inside), len(others)) >= FEWEST and inside.var() + others.var() > 0:
                about = {"by": groups.name, "subgroup": name, "score": score}
                rows.append(about | _difference(inside, others))
    if not rows:
        raise Unavailable(f"“{groups.name}” has no two groups of {FEWEST} participants or more")
    return pd.DataFrame(rows)


def group_labels(cells: pd.Series) -> pd.Series:
    """The groups as text, without the rows that have none. The code 1.0 reads as 1."""
    labels = cells.dropna().map(lambda c: f"{c:g}" if isinstance(c, float) else str(c).strip())
    return labels[labels != ""]


def _difference(inside: pd.Series, others: pd.Series) -> dict[str, float]:
    low, high = stats.ttest_ind(inside, others, equal_var=False).confidence_interval()
    squares = sum((len(part) - 1) * part.var() for part in (inside, others))
    pooled_sd = np.sqrt(squares / (len(inside) + len(others) - 2))
    gap = inside.mean() - others.mean()
    summary = {"participants": len(inside), "mean": inside.mean(), "sd": inside.std()}
    return summary | {"difference": gap, "low": low, "high": high, "d": gap / pooled_sd}


def _defined(correlations: pd.DataFrame, reason: str) -> pd.DataFrame:
    if correlations.empty or correlations["r"].isna().all():
        raise Unavailable(reason)
    return correlations.dropna(subset="r").reset_index(drop=True)
