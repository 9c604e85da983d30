import numpy as np
import pytest

from twowire.simulation.voices import another_day, random_voice, speak


def frame_levels(samples):
    return 10 * np.log10((samples.reshape(-1, 80).astype(float) ** 2).mean(axis=1))


def average_spectrum(samples):
    power = (np.abs(np.fft.rfft(samples.reshape(-1, 64) * np.hanning(64))) ** 2).mean(axis=0)
    return np.log(power) - np.log(power).mean()


@pytest.mark.parametrize("rate", [8000, 16000])
@pytest.mark.parametrize("seconds", [0.013, 0.3, 2.5])
def test_speech_has_the_asked_length_and_fits_sixteen_bits(rate, seconds):
    rng = np.random.default_rng(0)
    samples = speak(random_voice("f", rng), seconds, rate, rng)
    assert samples.shape == (round(seconds * rate),)
    assert np.abs(samples).max() < 2**15


def test_speech_is_broken_by_quiet_pauses():
    rng = np.random.default_rng(1)
    levels = frame_levels(speak(random_voice("m", rng), 20, 8000, rng))
    assert 0.1 < np.mean(levels < levels.max() - 40) < 0.4


def test_a_voice_on_another_day_is_nearest_to_itself():
    rng = np.random.default_rng(2)
    voices = [random_voice(gender, rng) for gender in "fffmmm"]
    first, second = (
        np.array([average_spectrum(speak(another_day(voice, rng), 20, 8000, rng)) for voice in voices]) for _ in "12"
    )
    distances = np.linalg.norm(first[:, None] - second, axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(6))
