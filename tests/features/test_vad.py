import numpy as np
import pytest

from twowire.features.vad import DECIBELS_PER_NEPER, detect_speech
from twowire.turns import runs


def recording(frames, spans, noise=-35.0):
    """MFCCs of steady noise with speech, about 0 dB, over the given spans."""
    rng = np.random.default_rng(0)
    levels = noise + rng.normal(size=frames)
    for start, stop in spans:
        levels[start:stop] = rng.uniform(-8, 0, stop - start)
    return np.column_stack([levels / DECIBELS_PER_NEPER, rng.normal(size=frames)])


@pytest.mark.parametrize("gain", [-20.0, 0.0, 25.0])
@pytest.mark.parametrize("noise", [-70.0, -35.0, -18.0])
def test_finds_speech_at_any_level(gain, noise):
    spans = [[100, 300], [400, 650]]
    assert runs(detect_speech(recording(800, spans, noise) + gain)).tolist() == spans


def test_finds_one_word_in_a_long_silence():
    assert runs(detect_speech(recording(60000, [(500, 560)]))).tolist() == [[500, 560]]


def test_a_muted_stretch_does_not_turn_noise_into_speech():
    mfcc = recording(1000, [(100, 300)], noise=-22)
    mfcc[600:, 0] = -20
    assert runs(detect_speech(mfcc)).tolist() == [[100, 300]]


def test_bridges_gaps_within_a_phrase_and_drops_clicks():
    mfcc = recording(800, [(100, 200), (210, 300), (500, 502)])
    assert runs(detect_speech(mfcc)).tolist() == [[100, 300]]


@pytest.mark.parametrize("mfcc", [np.zeros((0, 20)), np.ones((1, 20)), np.full((500, 20), -15.9), recording(5000, [])])
def test_silence_and_tiny_inputs_hold_no_speech(mfcc):
    speech = detect_speech(mfcc)
    assert speech.shape == (len(mfcc),) and speech.dtype == bool and not speech.any()
