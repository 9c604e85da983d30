"""Synthetic voices, for tests and demonstrations that have no recorded speech.

A source-filter model: glottal pulses and breath noise pass through moving formants. The result has the syllables,
pauses and spectra of speech but no words, and its speakers are far easier to tell apart than people are.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twowire.types import Array

# The first three formants, in Hz, of four vowels of a male vocal tract. They are few, and come nearly in turn, so that
# a few seconds show the whole of a voice and a tiny system can learn it.
VOWELS = np.array([[280, 2250, 2900], [700, 1600, 2420], [570, 860, 2420], [480, 1350, 1750]])
BANDWIDTHS = (90, 130, 180)
FRAME_RATE = 100


@dataclass(frozen=True)
class Timbre:
    """How one speaker sounds."""

    pitch: float  # Hz
    formants: Array  # (vowels, 3), Hz
    strengths: Array  # (vowels, 3), the height of each formant
    hiss: float  # Hz, the centre of the fricatives
    breath: float  # noise in the vowels, relative to the pulses
    tempo: float  # seconds a syllable
    colour: Array  # (6,), cosine coefficients of a fixed log spectrum


def random_voice(gender: str, rng: "np.random.Generator") -> Timbre:
    """Draw a speaker of gender `f` or `m`."""
    pitch, tract = (200, 1.12) if gender == "f" else (115, 1.0)
    return Timbre(
        pitch=pitch * rng.lognormal(0, 0.12),
        formants=VOWELS * tract * rng.lognormal(0, 0.04) * rng.lognormal(0, 0.1, VOWELS.shape),
        strengths=np.array([1.0, 0.8, 0.7]) * rng.lognormal(0, 0.6, VOWELS.shape),
        hiss=rng.uniform(2000, 3400),
        breath=rng.uniform(0.05, 0.3),
        tempo=rng.uniform(0.16, 0.24),
        colour=rng.normal(0, 0.25, 6),
    )


def another_day(voice: Timbre, rng: "np.random.Generator") -> Timbre:
    """Return the same speaker in a new session: the voice has drifted a little and the microphone has changed."""
    return replace(
        voice,
        pitch=voice.pitch * rng.lognormal(0, 0.04),
        formants=voice.formants * rng.lognormal(0, 0.008, voice.formants.shape),
        colour=voice.colour + rng.normal(0, 0.12, voice.colour.shape),
    )


def speak(voice: Timbre, seconds: float, rate: int, rng: "np.random.Generator") -> Array:
    """Return phrases and pauses as float32 samples on the 16-bit scale, shape (seconds * rate,).

    `rate` is a multiple of 100.
    """
    hop = rate // FRAME_RATE
    num_frames = int(np.ceil(seconds * FRAME_RATE))
    vowel, voicing, friction = _articulate(voice, num_frames, rng)
    hertz = np.fft.rfftfreq(4 * hop, 1 / rate).astype(np.float32)

    formants, strengths = _glide(voice.formants[vowel]), _glide(voice.strengths[vowel] * voicing[:, None])
    tract = np.zeros((num_frames, len(hertz)), np.float32)
    for centre, strength, bandwidth in zip(formants.T, strengths.T, BANDWIDTHS, strict=True):
        tract += strength[:, None] / (1 + ((hertz - centre[:, None]) / bandwidth) ** 2)
    teeth = 0.25 / (1 + ((hertz - voice.hiss) / 500) ** 2) * friction[:, None]
    ripples = np.cos(np.outer(np.arange(1, 7), np.pi * np.minimum(hertz / 4000, 1)))
    colour = np.exp(voice.colour @ ripples, dtype=np.float32)

    pitch = voice.pitch * np.exp(_glide(rng.normal(0, 0.5, (num_frames, 1)), width=41)[:, 0])
    cycles = np.cumsum(np.repeat(pitch, hop)) / rate
    pulses = np.diff(np.floor(cycles), prepend=0) * np.sqrt(rate / voice.pitch)
    noise = rng.normal(size=len(pulses))
    speech = _filter(pulses + voice.breath * noise, tract * colour, hop) + _filter(noise, teeth * colour, hop)

    speech *= 1500 / max(speech.std(), 1e-6)
    return (speech + rng.normal(0, 5, len(speech)))[: round(seconds * rate)].astype(np.float32)


def _articulate(voice: Timbre, num_frames: int, rng: "np.random.Generator") -> tuple[Array, Array, Array]:
    """Return the vowel, its loudness and the loudness of friction in each frame, each of shape (num_frames,)."""
    vowel, (voicing, friction) = np.zeros(num_frames, dtype=int), np.zeros((2, num_frames), np.float32)
    now = 15
    while now < num_frames:
        for _ in range(rng.integers(4, 12)):
            consonant = int(rng.integers(4, 8)) if rng.random() < 0.35 else 0
            length = round(voice.tempo * FRAME_RATE * rng.uniform(0.7, 1.3))
            if now + consonant + length > num_frames - 10:
                return vowel, voicing, friction
            vowel[now:] = (vowel[now] + rng.choice([1, 1, 1, 2])) % len(VOWELS)
            friction[now : now + consonant] = rng.uniform(0.5, 1)
            now += consonant
            voicing[now : now + length] = rng.uniform(0.6, 1) * np.sqrt(np.hanning(length + 2)[1:-1])
            now += length
        now += int(rng.integers(30, 60))
    return vowel, voicing, friction


def _glide(track: Array, width: int = 7) -> Array:
    """Smooth a (frames, n) track over time."""
    window = np.hanning(width + 2)[1:-1]
    padded = np.pad(track, ((width // 2, width // 2), (0, 0)), mode="edge")
    return (sliding_window_view(padded, width, axis=0) @ (window / window.sum())).astype(np.float32)


def _filter(source: Array, gains: Array, hop: int) -> Array:
    """Filter (frames * hop,) samples by a spectrum that changes every frame, (frames, 2 * hop + 1)."""
    frames = sliding_window_view(np.pad(source.astype(np.float32), (2 * hop, 2 * hop - 1)), 4 * hop)[::hop]
    window = np.hanning(4 * hop + 1)[:-1].astype(np.float32)
    quarters = (np.fft.irfft(np.fft.rfft(frames * window, norm="ortho") * gains, norm="ortho") * window).reshape(
        -1, 4, hop
    )
    out = np.zeros((len(frames) + 3, hop))
    for index in range(4):
        out[index : index + len(frames)] += quarters[:, index]
    return out[2:-1].ravel()
