import io
import os
import struct

import numpy as np
import pytest

from twowire.errors import InputError
from twowire.io.audio import encode_audio
from twowire.io.audio.streams import read_stream

SAMPLES = np.random.default_rng(0).integers(-9000, 9000, (24000, 2)).astype("<i2")


def heard(data, raw_format=""):
    return np.concatenate([block.samples for block in read_stream(io.BytesIO(data), raw_format)]) * 32768


@pytest.mark.parametrize("length", [0, 100, 0xFFFFFFFF])
def test_a_wav_stream_is_read_to_its_end_whatever_length_it_states(length):
    data = encode_audio(SAMPLES, 8000)
    assert np.array_equal(heard(data[:40] + struct.pack("<I", length) + data[44:]), SAMPLES)


def test_a_tag_that_is_not_utf_8_does_no_harm():
    data, tag = encode_audio(SAMPLES, 8000), b"LIST\x10\0\0\0INFOINAM\4\0\0\0caf\xe9"
    assert np.array_equal(heard(data[:36] + tag + data[36:]), SAMPLES)


def test_a_stream_without_a_header_needs_its_format():
    assert np.array_equal(heard(SAMPLES.tobytes(), "s16le:8000:2"), SAMPLES)
    assert np.array_equal(heard(SAMPLES.tobytes(), "s16le:8000"), SAMPLES.reshape(-1, 1))
    for data, message in (
        (SAMPLES.tobytes(), "--raw-format"),
        (b"", "no samples"),
        (b"RIFF and so on", "cannot be decoded"),
    ):
        with pytest.raises(InputError, match=message):
            heard(data)


@pytest.mark.parametrize("subtype", ["ULAW", "PCM_16", "PCM_24", "FLOAT"])
def test_samples_come_before_the_stream_ends(subtype):
    reading, writing = os.pipe()
    with open(reading, "rb") as stream, open(writing, "wb", buffering=0) as feed:
        feed.write(encode_audio(SAMPLES[:4000], 8000, subtype))
        assert next(read_stream(stream)).rate == 8000


@pytest.mark.parametrize("length", [2048, 4096, 24000])
def test_a_stray_byte_at_the_end_loses_nothing(length):
    for data, raw_format in (encode_audio(SAMPLES[:length], 8000), ""), (SAMPLES[:length].tobytes(), "s16le:8000:2"):
        assert np.array_equal(heard(data + b"\1", raw_format), SAMPLES[:length])
