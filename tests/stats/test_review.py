import numpy as np
import pytest

from dtscore.stats.review_curves import least_confident, review_curve, review_outcomes

TRUTH = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
PREDICTED = np.array([0, 0, 1, 1, 1, 1, 1, 0, 0, 0])


def accuracy(truth, predicted):
    return float(np.mean(truth == predicted))


def test_outcomes_match_a_count_on_paper():
    flagged = np.isin(np.arange(10), [0, 2])  # one error, one right answer
    row = review_outcomes(TRUTH, PREDICTED, [flagged], accuracy).iloc[0]
    assert row[["share", "removed", "corrected"]].tolist() == pytest.approx([0.2, 5 / 8, 0.7])
    assert row[["removed_oracle", "corrected_oracle"]].tolist() == pytest.approx([6 / 8, 0.8])
    assert row[["removed_random", "corrected_random"]].tolist() == pytest.approx(
        [0.6, 0.68], abs=0.025
    )


def test_flagging_everything_leaves_nothing_to_judge():
    row = review_outcomes(TRUTH, PREDICTED, [np.ones(10, bool)], accuracy).iloc[0]
    assert np.isnan(row["removed"]) and np.isnan(row["removed_random"])
    assert row["corrected"] == 1


def test_a_perfect_detector_follows_the_oracle_and_a_reversed_one_loses_to_chance():
    wrong = TRUTH != PREDICTED
    best = review_curve(TRUTH, PREDICTED, wrong, accuracy, shares=[0, 0.2, 0.4])
    worst = review_curve(TRUTH, PREDICTED, ~wrong, accuracy, shares=[0.2, 0.4])
    assert best["corrected"].tolist() == best["corrected_oracle"].tolist() == [0.6, 0.8, 1]
    assert (worst["corrected"] < worst["corrected_random"]).all()


@pytest.mark.parametrize(("share", "count"), [(0, 0), (0.26, 3), (1, 10)])
def test_ties_do_not_change_the_number_flagged(share, count):
    assert least_confident(np.ones(10), share).sum() == count
