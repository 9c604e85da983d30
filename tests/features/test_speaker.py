import numpy as np
import pytest

from twowire.errors import InputError
from twowire.features.speaker import SpeakerFeatureOptions, speaker_features

MFCC = np.random.default_rng(0).normal(size=(400, 8)).astype(np.float32)
MASK = np.arange(400) // 50 % 2 == 0


def test_against_the_naive_formula():
    options = SpeakerFeatureOptions("0,5-6", delta_order=1, delta_window=1, cmn_window=1000)
    chosen = MFCC[:, [0, 5, 6]]
    padded = np.pad(chosen, ((1, 1), (0, 0)), mode="edge")
    expected = np.hstack([chosen - chosen[MASK].mean(axis=0), (padded[2:] - padded[:-2]) / 2])[MASK]
    np.testing.assert_allclose(speaker_features(MFCC, MASK, options), expected, atol=1e-5)


def test_neither_speakers_line_matters():
    lines = np.where(MASK[:, None], np.arange(8), -30).astype(np.float32)
    options = SpeakerFeatureOptions("0-7", delta_order=0, cmn_window=60)
    clean, coloured = (speaker_features(mfcc, MASK, options) for mfcc in (MFCC, MFCC + lines))
    np.testing.assert_allclose(coloured, clean, atol=1e-4)


def test_an_empty_mask_gives_no_frames():
    assert speaker_features(MFCC, np.zeros(400, bool), SpeakerFeatureOptions("0-3")).shape == (0, 12)


@pytest.mark.parametrize("columns", ["", "3-1", "-1", "1,", "a", "0-8"])
def test_bad_columns_are_refused(columns):
    with pytest.raises(InputError, match="--columns"):
        speaker_features(MFCC, MASK, SpeakerFeatureOptions(columns))
