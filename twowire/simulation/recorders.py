"""What a site does to the whole of a call, after its sides are summed: a room, gain control, noise and a codec."""

import io

import numpy as np

from twowire.simulation.lines import FULL_SCALE, RATE, convolve, random_line
from twowire.types import Array


def record(samples: Array, rng: "np.random.Generator") -> Array:
    """Return (N,) samples at 8 kHz as a random recorder keeps them."""
    if rng.random() < 0.5:
        samples = convolve(samples, _reverberation(rng))
    if rng.random() < 0.4:
        samples = _compress(samples, rng.uniform(0.2, 0.6))
    samples = random_line(rng).transmit(samples, rng)
    return _through_codec(samples, rng.choice(["GSM610", "GSM610", "IMA_ADPCM", "ULAW"]))


def _reverberation(rng: "np.random.Generator") -> Array:
    """A speakerphone's room, whose echoes may be as strong as the direct sound."""
    length = int(rng.uniform(0.15, 0.5) * RATE)
    echoes = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    return np.r_[1.0, echoes * 10 ** (-rng.uniform(0, 12) / 20) / np.linalg.norm(echoes)]


def _compress(samples: Array, strength: float) -> Array:
    """Turn the quiet stretches up, by `strength` of the decibels that they lack."""
    block = RATE // 4
    powers = np.square(np.pad(samples, (0, -len(samples) % block))).reshape(-1, block).mean(axis=1)
    gains = (powers / (powers.mean() + 1e-9) + 0.02) ** (-strength / 2)
    return np.asarray(samples * np.interp(np.arange(len(samples)) / block - 0.5, np.arange(len(gains)), gains))


def _through_codec(samples: Array, subtype: str) -> Array:
    import soundfile

    file = io.BytesIO()
    soundfile.write(file, np.clip(samples / FULL_SCALE, -0.99, 0.99), RATE, subtype, format="WAV")
    file.seek(0)
    return np.asarray(soundfile.read(file, len(samples), dtype="float32")[0] * FULL_SCALE)
