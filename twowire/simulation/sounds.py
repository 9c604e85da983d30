"""What a telephone line carries besides speech: ringing, keypad tones, beeps, hold music, knocks and interference."""

import numpy as np

from twowire.types import Array

RINGING_TONES = ((440, 480), (400, 450), (425,), (480, 620), (350, 440), (400,), (1000,), (1400,))  # Hz
KEYPAD_ROWS, KEYPAD_COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477)  # Hz
MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])  # semitones


def ringing(rate: int, rng: np.random.Generator) -> Array:
    """Return a few bursts of a ringing, busy or recording tone, as various countries' exchanges send them."""
    burst = _tone(RINGING_TONES[rng.integers(len(RINGING_TONES))], int(rng.uniform(0.3, 2) * rate), rate)
    return np.tile(np.pad(burst, (0, int(rng.uniform(0.2, 2) * rate))), rng.integers(1, 4))


def keypad(rate: int, rng: np.random.Generator) -> Array:
    """Return the two-tone signals of a few key presses."""
    presses = []
    for _ in range(rng.integers(2, 11)):
        press = _tone((rng.choice(KEYPAD_ROWS), rng.choice(KEYPAD_COLUMNS)), int(rng.uniform(0.06, 0.3) * rate), rate)
        presses.append(np.pad(press, (0, int(rng.uniform(0.05, 0.4) * rate))))
    return np.concatenate(presses)


def music(rate: int, rng: np.random.Generator) -> Array:
    """Return a random tune: one to four instruments in one key, sometimes with a drum."""
    beat, beats = int(rng.uniform(0.12, 0.4) * rate), 4 * int(rng.integers(4, 10))
    tonic = rng.uniform(80, 200)
    mix = np.zeros(beats * beat)
    for _ in range(rng.integers(1, 5)):
        length = beat * int(rng.choice([1, 2, 4]))
        steps = rng.integers(4, 18) + np.cumsum(rng.integers(-2, 3, len(mix) // length))
        pitches = tonic * 2 ** (np.clip(steps // 7, 0, 3) + MAJOR_SCALE[steps % 7] / 12)
        mix += rng.uniform(0.3, 1) * _instrument(pitches, length, rate, rng)
    if rng.random() < 0.5:
        mix += rng.uniform(0.2, 1.5) * np.tile(_knock(2 * beat, rate, rng), beats // 2)
    return mix


def knocks(rate: int, rng: np.random.Generator) -> Array:
    """Return a few bursts of noise, as from typing, breathing or handling the receiver."""
    lengths = (rng.uniform(0.1, 0.7, rng.integers(1, 7)) * rate).astype(int)
    return np.concatenate([rng.uniform(0.3, 1) * _knock(length, rate, rng) for length in lengths])


def handling(rate: int, rng: np.random.Generator) -> Array:
    """Return thumps, scrapes and rustles that run into each other, as when a receiver or a headset is moved."""
    length = int(rng.uniform(0.3, 3) * rate)
    hertz, mix = np.fft.rfftfreq(length, 1 / rate), np.zeros(length)
    for _ in range(rng.integers(2, 5)):
        shape = 1 / (1 + ((hertz - 2 ** rng.uniform(6.5, 11.5)) / 2 ** rng.uniform(5.5, 10)) ** 2)
        noise = np.fft.irfft(np.fft.rfft(rng.normal(size=length)) * shape, length)
        knots = np.linspace(0, length, 2 + int(length / rate * rng.uniform(4, 40)))
        mix += noise / noise.std() * np.exp(np.interp(np.arange(length), knots, rng.normal(0, 1.3, len(knots))))
    return mix


def beeps(rate: int, rng: np.random.Generator) -> Array:
    """Return a few pure or buzzing notes, as from a voicemail, a recorder or a mobile phone."""
    notes = []
    for _ in range(rng.integers(1, 5)):
        note = _tone((rng.uniform(300, 2500),), int(rng.uniform(0.08, 1) * rate), rate)
        note = np.clip(rng.choice([1, 4]) * note, -1, 1) * np.exp(-rng.choice([0, 4]) * np.linspace(0, 1, len(note)))
        notes.append(np.pad(note, (0, int(rng.uniform(0, 0.3) * rate))))
    return np.concatenate(notes)


def interference(rate: int, rng: np.random.Generator) -> Array:
    """Return hum, crackle or static that wavers."""
    length = int(rng.uniform(0.5, 5) * rate)
    hum = np.arange(length) % round(rate / rng.choice([50, 60, 100, 120, 217])) == 0
    crackle = rng.standard_cauchy(length).clip(-20, 20) * (rng.random(length) < rng.uniform(30, 300) / rate)
    source = (hum, crackle, rng.normal(size=length))[rng.integers(3)]
    swell = np.exp(np.interp(np.linspace(0, 9, length), np.arange(10), rng.normal(0, rng.uniform(0, 1), 10)))
    return np.asarray(swell * np.convolve(source, rng.normal(size=rng.integers(1, 30)), "same"))


SOUNDS = (ringing, keypad, music, knocks, handling, beeps, interference)


def _tone(frequencies: tuple[float, ...], length: int, rate: int) -> Array:
    return np.sin(2 * np.pi / rate * np.outer(frequencies, np.arange(length))).sum(axis=0)


def _instrument(pitches: Array, length: int, rate: int, rng: np.random.Generator) -> Array:
    """Play a note of `length` samples at each pitch, with one random timbre, vibrato and envelope."""
    times = np.arange(length) / rate
    attack, decay = rng.uniform(0.005, 0.08), rng.uniform(0, 8)
    envelope = np.minimum(np.minimum(times / attack, times[::-1] / 0.01), 1) * np.exp(-decay * times)
    vibrato = rng.uniform(0, 0.008) * np.sin(2 * np.pi * rng.uniform(4, 7) * times)
    phases = (2 * np.pi / rate * np.outer(pitches, np.cumsum(1 + vibrato))).astype(np.float32)
    rolloff = rng.uniform(0.3, 2)
    notes = np.zeros(phases.shape)
    for harmonic in range(1, rng.integers(3, 13)):
        audible = harmonic * pitches[:, None] < rate / 2
        notes += audible * rng.uniform(0.2, 1) / harmonic**rolloff * np.sin(harmonic * phases)
    return (notes * envelope).ravel()


def _knock(length: int, rate: int, rng: np.random.Generator) -> Array:
    """Return noise of a random colour that dies away."""
    noise = np.convolve(rng.normal(size=length), rng.normal(size=rng.integers(1, 12)), "same")
    return noise / noise.std() * np.exp(-np.arange(length) / (rng.uniform(0.005, 0.12) * rate))
