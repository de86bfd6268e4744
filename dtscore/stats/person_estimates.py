"""Two estimates that person scores carry: a standard error, and a score adjusted for length."""

import numpy as np
import pandas as pd

FEWEST = 10  # participants (or responses) behind any statistic or interval


def standard_errors(scores: pd.Series, person: pd.Series, prompt: pd.Series) -> pd.Series:
    """For each person, how far their mean score would vary with other responses of theirs.

    One person's few responses say little about their spread, so the variance within persons is
    pooled over everyone, once each prompt's mean is taken out. Missing scores do not count.

    >>> scores, person = pd.Series([1.0, 3.0, 5.0]), pd.Series(["a", "a", "b"])
    >>> standard_errors(scores, person, pd.Series(["brick"] * 3)).round(2).to_dict()
    {'a': 1.0, 'b': 1.41}
    """
    centred = scores - scores.groupby(prompt).transform("mean")
    counts = centred.groupby(person).count()
    deviations = centred - centred.groupby(person).transform("mean")
    degrees_of_freedom = counts.sum() - (counts > 0).sum()
    variance = (deviations**2).sum() / degrees_of_freedom if degrees_of_freedom else np.nan
    return (variance / counts.where(counts > 0)) ** 0.5


def length_adjusted(originality: pd.Series, length: pd.Series) -> pd.Series:
    """Each person's originality had they used the average number of words, by a straight line.

    The result keeps the mean and the scale, and does not correlate with length. It is missing
    where there are too few people to fit the line.
    """
    known = pd.DataFrame({"originality": originality, "length": length}).astype(float).dropna()
    if len(known) < FEWEST:
        return pd.Series(np.nan, originality.index)
    adjusted = residuals(known["originality"], known[["length"]]) + known["originality"].mean()
    return adjusted.reindex(originality.index)


def residuals(values: pd.Series, controls: pd.DataFrame) -> pd.Series:
    """What a linear regression on `controls` leaves of `values`."""
    centred, predictors = values - values.mean(), (controls - controls.mean()).to_numpy(float)
    slopes = np.linalg.lstsq(predictors, centred.to_numpy(float))[0]
    return centred - predictors @ slopes
