"""Mapping predictions to another lab's use of the rating scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# A slope from ten ratings is mostly noise, so it is drawn towards 1 as if by this many more.
_PRIOR_RATINGS = 5


@dataclass(frozen=True)
class ScaleMap:
    intercept: float
    slope: float

    def __call__(self, predicted: ArrayLike) -> np.ndarray:
        return self.intercept + self.slope * np.asarray(predicted, dtype=float)


def fit_scale_map(
    predicted: ArrayLike, rated: ArrayLike, prior_ratings: float = _PRIOR_RATINGS
) -> ScaleMap:
    """A rising line from predictions to a lab's ratings of the same few responses.

    Where the two scales have different units, pass `prior_ratings=0` for plain least squares.
    """
    intercept, slope = fit_scale_lines(predicted, rated, prior_ratings)
    return ScaleMap(intercept.item(), slope.item())


def fit_scale_lines(
    predicted: ArrayLike, rated: ArrayLike, prior_ratings: float = _PRIOR_RATINGS
) -> tuple[np.ndarray, np.ndarray]:
    """The intercepts and slopes of `fit_scale_map` for many samples, one in each row."""
    x, y = (np.atleast_2d(np.asarray(values, dtype=float)) for values in (predicted, rated))
    x_mean, y_mean = x.mean(axis=1), y.mean(axis=1)
    covariance = ((x - x_mean[:, None]) * (y - y_mean[:, None])).mean(axis=1)
    # The prior has the ratings' spread, so that nearly equal predictions give no huge slope.
    prior = prior_ratings / x.shape[1] * y.var(axis=1)
    spread = x.var(axis=1) + prior
    slope = np.divide(covariance + prior, spread, out=np.ones(len(x)), where=spread > 1e-12).clip(0)
    return y_mean - slope * x_mean, slope
