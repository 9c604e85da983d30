import numpy as np
import pytest

from twowire.errors import InputError
from twowire.features.cmvn import sliding_cmvn


@pytest.mark.parametrize(
    ("center", "frame", "window"),
    [
        (True, 0, slice(0, 10)),
        (True, 20, slice(15, 25)),
        (True, 39, slice(30, 40)),
        (False, 1, slice(0, 4)),
        (False, 20, slice(10, 21)),
    ],
)
def test_a_frame_is_normalised_by_its_window(center, frame, window):
    feats = np.random.default_rng(0).normal(50, 3, (40, 2))
    expected = (feats[frame] - feats[window].mean(axis=0)) / feats[window].std(axis=0)
    np.testing.assert_allclose(sliding_cmvn(feats, 10, center, True, min_window=4)[frame], expected, atol=1e-4)


def test_a_window_longer_than_the_utterance_is_the_utterance():
    feats = np.random.default_rng(0).normal(50, 3, (40, 2))
    np.testing.assert_allclose(sliding_cmvn(feats, 10**30, center=True), feats - feats.mean(axis=0), atol=1e-4)


def test_an_hour_of_frames_loses_no_precision():
    feats = np.random.default_rng(0).normal(100, 1, (360000, 1)).astype(np.float32)
    expected = feats[-1] - feats[-300:].mean(dtype=np.float64)
    np.testing.assert_allclose(sliding_cmvn(feats, 300, center=True)[-1], expected, atol=1e-5)


@pytest.mark.parametrize("num_frames", [0, 1, 500])
def test_constant_features_become_zeros(num_frames):
    normalised = sliding_cmvn(np.full((num_frames, 3), -15.942385, np.float32), 300, center=True, norm_vars=True)
    assert np.array_equal(normalised, np.zeros((num_frames, 3)))


def test_an_empty_window_is_refused():
    with pytest.raises(InputError, match="at least one frame"):
        sliding_cmvn(np.ones((5, 2)), window=0)
