import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hashbench.methods.blocks.thresholds import cut_at_mean, median_thresholds, with_constant_bits


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=12).filter(lambda values: len(set(values)) > 1))
def test_a_median_cut_lies_between_two_values(values):
    column = np.array(values, dtype=float)
    cut = median_thresholds(column[:, None])[0]
    assert cut not in values
    median = np.median(column)
    assert np.array_equal(column > cut, column > median if median < column.max() else column == median)


def test_a_column_that_is_constant_up_to_rounding_gives_a_constant_bit():
    values = np.array([[0.3, 0], [0.1 + 0.2, 0], [0.3, 0]])
    assert not (values > median_thresholds(values)).any()


def test_the_mean_comes_from_the_training_rows():
    assert cut_at_mean(np.ones((1, 1)), np.array([[1.0], [3.0]]))(np.array([[10.0]])) == 8


def test_surplus_bits_are_noted():
    notes = []
    assert with_constant_bits(np.ones((1, 1)), 3, notes, "the rank is 1").tolist() == [[1, 0, 0]]
    assert notes == ["2 of the 3 bits are constant: the rank is 1"]
