"""What real calls add to a line: a speakerphone's distance from the mouth, and a low-rate codec."""

import io
from typing import Literal

import numpy as np

from twowire.features.resample import to_rate
from twowire.simulation.lines import FULL_SCALE, RATE, convolve, random_line
from twowire.types import Array

DISTANT_SHARE, CODED_SHARE = 0.3, 0.35
GSM_SHARE = 0.7  # of the coded calls. It predicts the signal, as mobile codecs do; the rest get a transform codec.


def at_a_distance(samples: Array, rate: int, rng: "np.random.Generator") -> Array:
    """Add a room whose echoes, of 0.15 to 0.7 s, may be louder than the direct sound."""
    length = int(rng.uniform(0.15, 0.7) * rate)
    echoes = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    return convolve(samples, np.r_[1.0, echoes * 10 ** (rng.uniform(-9, 3) / 20) / np.linalg.norm(echoes)])


def through_a_codec(samples: Array, rate: int, codec: Literal["GSM", "MP3"], compression: float = 0.9) -> Array:
    """Encode samples (n,) at 8 kHz and decode them again. MP3's `compression` is 1 at its lowest bit rate."""
    import soundfile

    coded, narrow = io.BytesIO(), np.clip(to_rate(samples, rate, RATE) / FULL_SCALE, -1, 1)
    if codec == "GSM":
        soundfile.write(coded, narrow, RATE, "GSM610", format="WAV")
    else:
        soundfile.write(coded, narrow, RATE, format="MP3", compression_level=compression, bitrate_mode="CONSTANT")
    coded.seek(0)
    return to_rate(soundfile.read(coded, dtype="float32")[0] * FULL_SCALE, RATE, rate)[: len(samples)]


def send(samples: Array, rate: int, rng: "np.random.Generator") -> Array:
    """Send samples (n,) down a random line, sometimes from a distance and sometimes through a codec."""
    if rng.random() < DISTANT_SHARE:
        samples = at_a_distance(samples, rate, rng)
    heard = random_line(rng, rate).transmit(samples, rng)
    if rng.random() >= CODED_SHARE:
        return heard
    if rng.random() < GSM_SHARE:
        return through_a_codec(heard, rate, "GSM")
    return through_a_codec(heard, rate, "MP3", rng.uniform(0.8, 0.99))
