import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dtscore.studies.ha_nehm.corpus_error import judge_regression, leave_one_out, predict_error


def corpora(slope, seed=1, count=40):
    generator = np.random.default_rng(seed)
    flagged = generator.random(count)
    error = 0.2 + slope * flagged + generator.normal(0, 0.03, count)
    return pd.DataFrame({"answers": 100, "flagged": flagged, "error": error})


def test_the_interval_is_the_textbook_prediction_interval():
    known = corpora(0.3)
    x, y = known["flagged"], known["error"]
    line = stats.linregress(x, y)
    scatter = ((y - line.intercept - line.slope * x) ** 2).sum() / 38
    variance = scatter * (1 + 1 / 40 + (0.9 - x.mean()) ** 2 / ((x - x.mean()) ** 2).sum())
    middle, reach = line.intercept + 0.9 * line.slope, 1.68595 * variance**0.5
    expected = (middle, middle - reach, middle + reach)
    assert predict_error(known, 0.9, 100) == pytest.approx(expected, abs=1e-5)
    assert predict_error(known, 0.9, 10)[2] > expected[2] + 0.1


def test_a_corpus_has_no_say_in_its_own_prediction():
    known = corpora(0.3, count=6)
    changed = known.assign(error=known["error"].mask(known.index == 0, 0.9))
    columns = ["expected", "low", "high", "constant"]
    assert leave_one_out(known).loc[0, columns].equals(leave_one_out(changed).loc[0, columns])


def test_only_a_real_relation_beats_the_constant():
    assert judge_regression(corpora(0.3))["beats_constant"]
    assert not any(judge_regression(corpora(0, seed, 15))["beats_constant"] for seed in range(10))
    assert not judge_regression(corpora(0.3).assign(flagged=0.1))["beats_constant"]
    assert not judge_regression(corpora(0.3, count=4))["beats_constant"]
