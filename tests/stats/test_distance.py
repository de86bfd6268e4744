import numpy as np
import pytest

from dtscore.stats.distance import far_flags, is_far_corpus, nearest_distance


def test_a_training_row_is_not_its_own_neighbour():
    distances = nearest_distance(None, [[0], [1], [5]], neighbours=9, metric="euclidean")
    assert distances.tolist() == [3, 2.5, 4.5]


def test_no_word_in_common_is_far_even_where_it_is_common():
    far, usual = far_flags([0.9, 1], [0.5] * 7 + [1] * 3, 0.1)
    assert (far.tolist(), usual) == ([False, True], 0.3)


@pytest.mark.parametrize(
    ("far", "size", "warned"), [(30, 100, True), (1, 3, False), (150, 1000, False)]
)
def test_a_warning_needs_many_far_responses_and_more_than_chance(far, size, warned):
    assert is_far_corpus(np.arange(size) < far, 0.1) is warned
