import math
import tracemalloc

import numpy as np
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st

from twowire.features.resample import resample, to_rate


@given(st.sampled_from([6000, 12000, 16000, 48000]), st.integers(1, 3000), st.lists(st.integers(0, 3000), max_size=5))
def test_the_result_does_not_depend_on_the_blocks(rate, length, cuts):
    samples = np.random.default_rng(length).normal(size=length).astype(np.float32)
    whole = np.concatenate([*resample([samples], rate, 8000)])
    pieces = np.concatenate([*resample(np.split(samples, sorted(cuts)), rate, 8000)])
    assert len(whole) == -(-length * 8000 // rate)
    np.testing.assert_allclose(pieces, whole, atol=1e-5)


def test_a_sine_keeps_its_level_and_phase():
    def sine(rate):
        return np.sin(2 * np.pi * 3500 * np.arange(rate) / rate).astype(np.float32)

    converted = np.concatenate([*resample(np.array_split(sine(44100), 7), 44100, 8000)])
    np.testing.assert_allclose(converted[100:-100], sine(8000)[100:-100], atol=2e-3)


@pytest.mark.parametrize("source, target", [(8000, 16000), (16000, 8000), (44100, 8000), (11025, 16000), (9, 10)])
def test_it_is_scipy_s_polyphase_filter(source, target):
    samples, most = (
        np.random.default_rng(0).normal(size=5000).astype(np.float32),
        max(source, target) // math.gcd(source, target),
    )
    taps = scipy.signal.firwin(64 * most + 1, 1 / most, window=("kaiser", 7.0))
    expected = scipy.signal.resample_poly(samples, target, source, window=taps)
    np.testing.assert_allclose(to_rate(samples, source, target), expected, atol=1e-5)


@pytest.mark.parametrize("rate", [383999, 47981, 8003, 4001])
def test_an_odd_rate_costs_little_memory_and_keeps_the_length(rate):
    tracemalloc.start()
    length = len(to_rate(np.zeros(rate, np.float32), rate, 8000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == pytest.approx(8000, abs=3) and peak < 100e6
