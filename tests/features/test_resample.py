import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from twowire.features.resample import resample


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
