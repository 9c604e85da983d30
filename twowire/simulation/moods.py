"""What conversation does to a voice and reading aloud does not: changes of pitch, effort and tone, and laughter."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from twowire.simulation.lines import RATE, change_speed
from twowire.types import Array

WINDOW, HOP = 256, 128
TRAITS = 9
ENVELOPE_ORDER = 20  # cepstra that describe the formants; a pitch under 400 Hz lies beyond them
CHANGE_SHARE = 0.2  # the share of phrases at which the mood changes
DRIFT = 0.75  # correlation of the tone from one piece of a phrase, of about a second, to the next
LAUGH_SHARE = 0.05  # the share of phrases that a laugh follows

_HERTZ = np.fft.rfftfreq(WINDOW, 1 / RATE)


class Mood(NamedTuple):
    pitch: float  # a factor, which changes the tempo too
    formants: float  # a factor; a smile or a raised voice shortens the vocal tract
    gain_db: Array  # (WINDOW / 2 + 1,), from vocal effort and from how the handset is held


def mood_of(traits: Array) -> Mood:
    """Return the mood of (TRAITS,) values, standard normal in lively talk. Effort raises pitch, level and tilt."""
    effort, pitch, formants, level, tilt, *ripple = traits
    octaves = np.log2(np.clip(_HERTZ, 200, 3000) / 500)
    waves = np.cos(np.pi * np.outer(np.sqrt(_HERTZ / _HERTZ[-1]), np.arange(2, 6)))
    return Mood(
        round(float(np.exp(np.clip(0.06 + 0.1 * effort + 0.14 * pitch, -0.22, 0.5))), 2),
        float(np.exp(0.008 * effort + 0.012 * formants)),
        2.5 * effort + 2 * level + (1.3 * effort + 0.8 * tilt) * octaves + 0.7 * waves @ ripple,
    )


def in_mood(samples: Array, mood: Mood) -> Array:
    """Change the speed of (N,) samples, which moves the pitch, and then put the formants where the mood has them."""
    moved = change_speed(samples, mood.pitch).astype(np.float32)
    window = np.sqrt(np.hanning(WINDOW + 1)[:-1]).astype(np.float32)
    spectra = scipy.fft.rfft(sliding_window_view(np.pad(moved, (HOP, WINDOW)), WINDOW)[::HOP] * window)
    magnitudes = np.abs(spectra)
    cepstra = np.log(magnitudes + 3e-3 * magnitudes.max(axis=1, keepdims=True) + 1e-6) @ _analysis()
    change = cepstra @ (_cosines(mood.pitch / mood.formants) - _cosines(1))
    gains = np.exp(np.clip(change, -3, 3) + mood.gain_db * np.log(10) / 20, dtype=np.float32)
    frames = scipy.fft.irfft(spectra * gains) * window
    return np.asarray((frames[:-1, HOP:] + frames[1:, :HOP]).ravel()[: len(moved)])


def laugh(phrase: Array, rng: "np.random.Generator") -> Array:
    """Return breathy bursts of the phrase's loudest vowel, about five a second, whose pitch starts high and falls."""
    length = RATE // 5
    start = max(int(np.abs(phrase).argmax()) - length // 2, 0)
    vowel = np.pad(phrase[start : start + length], (0, length))[:length]
    pitch, breathiness, bursts = rng.uniform(1.25, 1.8), rng.uniform(0.1, 0.8), []
    for number in range(rng.integers(3, 9)):
        mood = mood_of(rng.normal(0, 0.4, TRAITS))._replace(pitch=round(pitch * 0.96**number, 1))
        burst = in_mood(vowel, mood)
        burst = burst + breathiness * burst.std() * breath(len(burst), rng)
        bursts.append(np.pad(0.9**number * burst * np.hanning(len(burst)), (0, int(rng.uniform(0.03, 0.09) * RATE))))
    return np.concatenate(bursts).astype(np.float32)


def breath(length: int, rng: "np.random.Generator") -> Array:
    """Return (length,) samples of unit variance: noise through a few resonances, which swells and fades."""
    hertz = np.fft.rfftfreq(length, 1 / RATE)[:, None]
    centres, widths = rng.uniform([50, 900, 1900], [900, 1900, 3400]), rng.uniform(100, 500, 3)
    shape = (rng.lognormal(0, 0.8, 3) / (1 + ((hertz - centres) / widths) ** 2)).sum(axis=1)
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * shape, length) * np.hanning(length + 2)[1:-1] ** 0.7
    return np.asarray(noise / noise.std(), np.float32)


def enliven(phrases: Sequence[Array], rng: "np.random.Generator") -> list[Array]:
    """Return a speaker's phrases in moods that last a while, with a tone that wanders about each, and some laughs."""
    spread, (mood, tone), said = rng.uniform(0.3, 1.3), rng.standard_normal((2, TRAITS)), []
    for phrase in phrases:
        if rng.random() < CHANGE_SHARE:
            mood = rng.standard_normal(TRAITS)
        pieces = []
        for piece in _cut_at_dips(phrase):
            tone = DRIFT * tone + (1 - DRIFT**2) ** 0.5 * rng.standard_normal(TRAITS)
            pieces.append(in_mood(piece, mood_of(spread * (0.6 * mood + 0.8 * tone))))
        said.append(np.concatenate(pieces))
        if rng.random() < LAUGH_SHARE * spread:
            said.append(laugh(phrase, rng))
    return said


def _cut_at_dips(phrase: Array) -> list[Array]:
    """Cut a phrase at the quietest moment around each full second."""
    levels = np.square(phrase[: len(phrase) // 80 * 80]).reshape(-1, 80).sum(axis=1)
    return np.split(phrase, [80 * (n + int(levels[n : n + 60].argmin())) for n in range(70, len(levels) - 90, 100)])


@cache
def _analysis() -> Array:
    return np.linalg.pinv(_cosines(1))


def _cosines(stretch: float) -> Array:
    """Return the (ENVELOPE_ORDER, bins) basis of a log spectrum, read at `stretch` times each frequency."""
    angles = np.pi * np.minimum(stretch * _HERTZ / _HERTZ[-1], 1)
    return np.cos(np.outer(np.arange(ENVELOPE_ORDER), angles)).astype(np.float32)
