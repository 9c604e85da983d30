"""A speaker at a microphone in a room full of other voices."""

from collections.abc import Sequence

import numpy as np

from twowire.simulation.lines import FULL_SCALE, convolve
from twowire.types import Array

LEVEL_DB = -26  # relative to full scale


def record(speech: Array, voices: Sequence[Array], response: Array, snr_db: float, rng: "np.random.Generator") -> Array:
    """Return speech (N,) and the babble of `voices`, both heard through one impulse response, on the 16-bit scale.

    Each voice is equally loud, and repeats from a random point for as long as is needed.
    """
    babble = sum(np.resize(np.roll(_unit_power(voice), rng.integers(len(voice))), len(speech)) for voice in voices)
    heard = convolve(_unit_power(speech) + 10 ** (-snr_db / 20) * _unit_power(np.asarray(babble)), response)
    return FULL_SCALE * 10 ** (LEVEL_DB / 20) * _unit_power(heard)


def _unit_power(samples: Array) -> Array:
    return samples / (float(samples.std()) or 1.0)
