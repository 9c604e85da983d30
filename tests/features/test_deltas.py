import numpy as np
import pytest

from twowire.errors import InputError
from twowire.features.deltas import add_deltas


def test_derivatives_of_a_parabola():
    time = np.arange(30.0)
    feats = add_deltas(np.column_stack([time**2, -time]), order=2, window=3)
    expected = np.column_stack([time**2, -time, 2 * time, -np.ones(30), np.full(30, 2), np.zeros(30)])
    np.testing.assert_allclose(feats[6:-6], expected[6:-6], atol=1e-3)


def test_the_ends_are_repeated():
    np.testing.assert_allclose(add_deltas(np.array([[0.0], [4.0]]), order=1, window=1), [[0, 2], [4, 2]])


@pytest.mark.parametrize("num_frames", [0, 1])
def test_too_few_frames_have_no_slope(num_frames):
    np.testing.assert_allclose(add_deltas(np.ones((num_frames, 1))), np.tile([1, 0, 0], (num_frames, 1)), atol=1e-6)


def test_an_empty_window_is_refused():
    with pytest.raises(InputError, match="window"):
        add_deltas(np.ones((5, 2)), window=0)
