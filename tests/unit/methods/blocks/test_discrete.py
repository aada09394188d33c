import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hashbench.core.arrays import dense
from hashbench.methods.blocks.discrete import best_rotation, flips
from hashbench.methods.crossmodal.hdmfh import update_distinct_bits


@given(st.integers(0, 1000), st.sampled_from([0.3, 0.6, 0.8, 1]))
def test_bits_are_taken_in_turn_unless_they_overlap(seed, limit):
    codes, proposed = np.random.default_rng(seed).choice([-1.0, 1.0], (2, 8, 6))
    expected = codes.copy()
    for bit, column in enumerate(proposed.T):
        others = np.c_[np.delete(expected, bit, axis=1), np.ones(8)]
        if np.abs(column @ others).max() / 8 <= limit:
            expected[:, bit] = column
    np.testing.assert_array_equal(update_distinct_bits(codes, proposed, limit), expected)


def test_rounding_does_not_choose_among_equally_good_rotations():
    rng = np.random.default_rng(0)
    latent, codes = rng.normal(size=(50, 6)), np.tile(rng.choice([-1.0, 1.0], (50, 2)), 3)
    rotation = best_rotation(latent, codes, np.eye(6))
    np.testing.assert_allclose(best_rotation(latent[::-1], codes[::-1], np.eye(6)), rotation, atol=1e-5)
    best = np.linalg.norm(latent.T @ codes, "nuc")
    np.testing.assert_allclose(np.vdot(latent @ rotation, codes), best)


@given(st.integers(0, 1000), st.sampled_from([0, 0.03, 0.5]))
def test_flips_are_the_difference_of_the_signs(seed, share):
    rng = np.random.default_rng(seed)
    before = rng.random((30, 7)) < 0.5
    after = before ^ (rng.random(before.shape) < share)
    np.testing.assert_array_equal(dense(flips(before, after)), 2.0 * after - 2.0 * before)
