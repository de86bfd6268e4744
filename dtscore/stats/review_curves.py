"""What is gained when a person checks the flagged scores, beside checking at random."""

from collections.abc import Callable, Iterable
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

Metric = Callable[[np.ndarray, np.ndarray], float]

SHARES = tuple(step / 20 for step in range(20))
RANDOM_DRAWS = 50
_OUTCOMES = [f"{act}{by}" for by in ("", "_random", "_oracle") for act in ("removed", "corrected")]
REVIEW_COLUMNS = [  # of lcp_review.csv, which concepts and ratings share
    *("dataset", "split", "target", "learner", "detector", "share", "metric", "original"),
    *_OUTCOMES,
]


def least_confident(doubt: ArrayLike, share: float) -> np.ndarray:
    """Flag the `share` of rows with the most doubt. Among equals, earlier rows come first.

    >>> least_confident([0.1, 0.9, 0.3, 0.8], 0.5).tolist()
    [False, True, False, True]
    """
    order = np.argsort(-np.asarray(doubt, dtype=float), kind="stable")
    flagged = np.zeros(len(order), dtype=bool)
    flagged[order[: round(share * len(order))]] = True
    return flagged


def review_outcomes(
    truth: ArrayLike,
    predicted: ArrayLike,
    flags: Iterable[np.ndarray],
    metric: Metric,
    *,
    seed: int = 1,
) -> pd.DataFrame:
    """One row for each set of flags: its share, and the metric after acting on it.

    `removed` drops the flagged rows and `corrected` gives them the human score. The `_random`
    columns flag as many rows by chance (the mean of many draws), and the `_oracle` columns flag
    as many of the largest errors.
    """
    truth, predicted = np.asarray(truth, dtype=float), np.asarray(predicted, dtype=float)
    generator = np.random.default_rng(seed)
    draws = [generator.permutation(len(truth)) for _ in range(RANDOM_DRAWS)]
    # Binary errors all tie, and the rows' order must not decide which the oracle takes.
    oracle = np.argsort(np.lexsort((draws[0], -np.abs(truth - predicted))))

    def outcome(flagged: np.ndarray) -> tuple[float, float]:
        kept = ~flagged
        removed = metric(truth[kept], predicted[kept]) if kept.any() else np.nan
        return removed, metric(truth, np.where(flagged, truth, predicted))

    @cache
    def yardsticks(count: int) -> list[float]:
        random = pd.DataFrame([outcome(ranks < count) for ranks in draws]).mean()
        return [*random, *outcome(oracle < count)]

    rows = [[np.mean(flagged), *outcome(flagged), *yardsticks(flagged.sum())] for flagged in flags]
    return pd.DataFrame(rows, columns=["share", *_OUTCOMES])


def review_curve(
    truth: ArrayLike,
    predicted: ArrayLike,
    doubt: ArrayLike,
    metric: Metric,
    *,
    shares: Iterable[float] = SHARES,
    seed: int = 1,
) -> pd.DataFrame:
    """`review_outcomes` for each share of the rows, checking those with the most doubt first."""
    shares = list(shares)
    flags = (least_confident(doubt, share) for share in shares)
    return review_outcomes(truth, predicted, flags, metric, seed=seed).assign(share=shares)
