import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from twowire.simulation.lines import FULL_SCALE, RATE, change_speed, convolve, random_line


def decibels(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=np.float64)))


@given(st.integers(1, 5000), st.integers(1, 700))
def test_overlap_add_is_direct_convolution(length, taps):
    rng = np.random.default_rng([length, taps])
    samples, response = rng.normal(size=length), rng.normal(size=taps) / taps**0.5
    np.testing.assert_allclose(convolve(samples, response), np.convolve(samples, response)[:length], atol=1e-4)


@pytest.mark.parametrize("factor", [0.8, 0.93, 1.1, 2.0])
def test_speed_scales_frequency_and_length_but_not_level(factor):
    tone = np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE)
    changed = change_speed(tone, factor)
    assert len(changed) == round(len(tone) / factor)
    expected = np.sin(2 * np.pi * 440 * factor * np.arange(len(changed)) / RATE)
    np.testing.assert_allclose(changed[200:-200], expected[200:-200], atol=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_level_and_noise_are_set_against_the_speech_alone(seed):
    rng = np.random.default_rng(seed)
    line, spoken = random_line(rng), 5 * RATE
    heard = line.transmit(np.r_[3 * rng.normal(size=spoken), np.zeros(3 * spoken)], rng, speech_samples=spoken)
    speech, noise = decibels(heard[:spoken]), decibels(heard[2 * spoken :])
    assert speech - 20 * np.log10(FULL_SCALE) == pytest.approx(line.level_db, abs=0.4)
    assert speech - noise == pytest.approx(line.snr_db, abs=0.7)


def test_lines_pass_the_telephone_band_and_colour_it_differently():
    rng = np.random.default_rng(0)
    frequencies = [20, 500, 1000, 2000, 3000, 3990]
    responses = [scipy.signal.freqz(random_line(rng).response, worN=frequencies, fs=RATE)[1] for _ in range(100)]
    gains = 20 * np.log10(np.abs(responses))
    typical = np.median(gains, axis=0)
    assert max(typical[[0, -1]]) < min(typical[1:-1]) - 25
    assert np.std(gains[:, 1] - gains[:, 3]) > 4


def test_silence_comes_out_as_noise():
    rng = np.random.default_rng(0)
    heard = random_line(rng).transmit(np.zeros(RATE), rng)
    assert np.isfinite(heard).all() and heard.std() > 0


def test_a_wideband_line_passes_what_a_narrowband_one_cannot():
    rng = np.random.default_rng(0)
    gains = [
        abs(scipy.signal.freqz(random_line(rng, 16000).response, worN=[1000, 5000], fs=16000)[1]) for _ in range(50)
    ]
    assert abs(np.median(np.diff(20 * np.log10(gains)))) < 6
