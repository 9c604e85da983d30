import numpy as np
import pytest
import soundfile

from twowire.errors import InputError
from twowire.io import audio
from twowire.io.audio import ALL_CHANNELS, from_blocks
from twowire.io.audio.samples import to_blocks


def from_array(samples, own_rate, rate):
    return from_blocks(to_blocks(samples, own_rate, rate), rate, ALL_CHANNELS)


@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44100, 2)])
@pytest.mark.parametrize("dtype", ["float64", "float32", "int16", "int32"])
def test_whatever_soundfile_returns_is_heard_as_its_file_is(tmp_path, rate, channels, dtype):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.05, (rate, channels)), rate)
    expected, pair = audio.read_audio(tmp_path / "a.wav", 8000), soundfile.read(tmp_path / "a.wav", dtype=dtype)
    for samples, own_rate in (pair, (pair, None), (pair[0].T, float(rate))):
        np.testing.assert_array_equal(from_array(samples, own_rate, 8000).samples, expected)


@pytest.mark.parametrize("dtype", ["float32", "int16", "int32", "int64"])
def test_the_16_bit_scale_needs_no_rate(dtype):
    samples = np.array([30, -200, 17], dtype)
    np.testing.assert_array_equal(from_array(samples, None, 8000).samples, samples)


@pytest.mark.parametrize(
    ("samples", "rate", "message"),
    [
        (np.full(9, 0.5), None, "as rate="),
        (np.full(9, 0.5), 8, "outside 4000"),
        (np.full(9, 0.5), "8000", "whole hertz"),
        (np.full(9, np.nan), 8000, "NaN"),
        (np.zeros((100, 40)), 8000, "shape"),
        (np.zeros(9, np.uint8), 8000, "signed integers"),
        ("a.wav", 8000, "floats"),
        ([], 8000, "no samples"),
    ],
)
def test_what_could_be_misheard_is_refused(samples, rate, message):
    with pytest.raises(InputError, match=message):
        from_array(samples, rate, 8000)
