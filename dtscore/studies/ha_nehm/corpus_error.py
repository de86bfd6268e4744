"""Predicting a corpus's error from what the detectors say about it, without its labels."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from dtscore.stats.metrics import correlation

MIN_CORPORA = 5
COVERAGE = 0.9


def correlation_test(first: ArrayLike, second: ArrayLike) -> dict[str, float]:
    """Pearson's r and its two-sided p, both not a number where r is undefined."""
    r = correlation(first, second)
    return {"r": r, "p": r if np.isnan(r) else stats.pearsonr(first, second).pvalue}


def predict_error(corpora: pd.DataFrame, flagged: float, size: int) -> tuple[float, float, float]:
    """A new corpus's error rate with a 90% prediction interval, from its share of flagged answers.

    The line is fitted to `corpora`, which has the columns `flagged`, `error` and `answers`.
    """
    known = np.column_stack([np.ones(len(corpora)), corpora["flagged"]])
    inverse, new = np.linalg.pinv(known), np.array([1, flagged])
    if np.ptp(corpora["flagged"]) == 0:  # no slope can be learned
        new = known[0]
    errors, freedom = corpora["error"].to_numpy(), len(corpora) - 2
    expected = float(np.clip(new @ inverse @ errors, 0, 1))
    scatter = np.sum((errors - known @ inverse @ errors) ** 2) / freedom
    # The scatter is that of corpora of the usual size; a smaller class varies more by chance.
    smallness = max(0, 1 / size - np.mean(1 / corpora["answers"]))
    rate = max(expected, errors.mean())
    variance = scatter * (1 + np.sum((new @ inverse) ** 2)) + rate * (1 - rate) * smallness
    reach = stats.t.ppf((1 + COVERAGE) / 2, freedom) * np.sqrt(variance)
    return expected, max(0.0, expected - reach), min(1.0, expected + reach)


def leave_one_out(corpora: pd.DataFrame) -> pd.DataFrame:
    """Each corpus's error as predicted from the others, by the line and by their mean."""
    rows = []
    for index, corpus in corpora.iterrows():
        others = corpora.drop(index=index)
        by_line = predict_error(others, corpus["flagged"], corpus["answers"])
        rows.append([*by_line, others["error"].mean()])
    columns = ["expected", "low", "high", "constant"]
    return corpora.join(pd.DataFrame(rows, columns=columns, index=corpora.index))


def judge_regression(corpora: pd.DataFrame) -> dict[str, float | bool]:
    """How the line does on corpora left out, and whether it reliably beats a constant."""
    if len(corpora) < MIN_CORPORA:
        undefined = dict.fromkeys(["mae", "mae_constant", "p", "coverage"], np.nan)
        return {"corpora": len(corpora), **undefined, "beats_constant": False}
    left_out = leave_one_out(corpora)
    line, constant = ((left_out[by] - left_out["error"]).abs() for by in ("expected", "constant"))
    # A useless line often wins by a hair, so the win must be more than chance.
    varies = np.ptp(line - constant) > 1e-9
    p = stats.ttest_rel(line, constant, alternative="less").pvalue if varies else np.nan
    return {
        "corpora": len(corpora),
        "mae": line.mean(),
        "mae_constant": constant.mean(),
        "p": p,
        "coverage": left_out["error"].between(left_out["low"], left_out["high"]).mean(),
        "beats_constant": bool(p < 0.05),
    }
