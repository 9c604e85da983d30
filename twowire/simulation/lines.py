"""Generated telephone lines: a microphone, a room, a pass band, noise and a level, all drawn at random.

Nothing here is fitted to measured equipment. The family is wider than real handsets on purpose, so that a model
trained through it learns to disregard whatever a fixed filter can do to a voice.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import scipy

from twowire.types import Array

RATE = 8000
TAPS = 512
FULL_SCALE = 32768
REVERBERANT_SHARE = 0.3


@dataclass(frozen=True)
class Line:
    """Everything between one speaker's mouth and the recording."""

    response: Array  # impulse response of room, microphone and band
    noise_response: Array  # the filter that turns white noise into this line's noise
    snr_db: float
    level_db: float  # of the speech, relative to full scale

    def transmit(self, samples: Array, rng: "np.random.Generator", speech_samples: int | None = None) -> Array:
        """Send (N,) samples down the line; the result is (N,) float32 on the 16-bit scale.

        Level and noise are set against the speech alone when `speech_samples` says how much of the track it fills.
        """
        speech = convolve(samples, self.response)
        power = float(np.square(speech).sum(dtype=np.float64)) / max(speech_samples or len(speech), 1)
        noise = convolve(rng.standard_normal(len(samples), dtype=np.float32), self.noise_response)
        level = FULL_SCALE * 10 ** (self.level_db / 20)
        speech_gain = level / power**0.5 if power > 0 else 0.0
        return speech_gain * speech + level * 10 ** (-self.snr_db / 20) * noise


def random_line(rng: "np.random.Generator", rate: int = RATE) -> Line:
    """Draw a line as wide as the rate allows. Applying one line to two speakers puts them on the same microphone."""
    hertz = np.linspace(0, rate / 2, TAPS + 1)
    band = _band_db(rng, hertz)
    response = _minimum_phase(_microphone_db(rng, hertz) + band)
    if rng.random() < REVERBERANT_SHARE:
        response = np.convolve(response, _room(rng, rate))
    noise_slope = rng.uniform(-7, 1) * np.log2(1 + hertz / rng.uniform(50, 800))
    noise_response = _minimum_phase(noise_slope + _ripple_db(rng, 2.0) + band)
    return Line(response, noise_response, snr_db=rng.uniform(14, 40), level_db=rng.uniform(-32, -20))


def change_speed(samples: Array, factor: float) -> Array:
    """Play (N,) samples `factor` times as fast, which moves pitch and formants together; returns (N / factor,)."""
    ratio = Fraction(factor).limit_denominator(100)
    if ratio == 1 or len(samples) == 0:
        return samples
    blocks = scipy.fft.next_fast_len(len(samples) // ratio.numerator + 1, real=True)
    spectrum = scipy.fft.rfft(samples, blocks * ratio.numerator)
    resampled = scipy.fft.irfft(spectrum, blocks * ratio.denominator) / float(ratio)
    return resampled[: round(len(samples) / ratio)]


def convolve(samples: Array, response: Array) -> Array:
    """Filter (N,) samples by overlap-add and return the first N, in float32."""
    size = 1 << (4 * len(response)).bit_length()
    hop = size - len(response)
    blocks = np.pad(samples.astype(np.float32), (0, hop - len(samples) % hop)).reshape(-1, hop)
    filtered = scipy.fft.irfft(scipy.fft.rfft(blocks, size) * scipy.fft.rfft(response.astype(np.float32), size))
    filtered[1:, : len(response)] += filtered[:-1, hop:]
    return filtered[:, :hop].ravel()[: len(samples)]


def _microphone_db(rng: "np.random.Generator", hertz: Array) -> Array:
    """A tilt, a gentle ripple, and a few resonances and notches."""
    octaves = np.log2(np.maximum(hertz, 50) / 1000)
    gain = rng.normal(0, 2.5) * octaves + _ripple_db(rng, rng.uniform(0.5, 3.5))
    for _ in range(rng.integers(1, 7)):
        centre, half_width = rng.uniform(-2.5, 2), 2 ** rng.uniform(-4, 0)
        gain += rng.normal(0, 6) / (1 + ((octaves - centre) / half_width) ** 2)
    return gain


def _ripple_db(rng: "np.random.Generator", deviation: float) -> Array:
    """A random curve with the given standard deviation, whose finer detail is weaker."""
    orders = np.arange(1, 33)
    weights = orders**-0.7 / np.linalg.norm(orders**-0.7)
    waves = np.cos(np.pi * np.outer(np.sqrt(np.linspace(0, 1, TAPS + 1)), orders))
    return waves @ (np.sqrt(2) * deviation * weights * rng.standard_normal(len(orders)))


def _band_db(rng: "np.random.Generator", hertz: Array) -> Array:
    """The gain of a digital Butterworth band-pass filter with random edges and steepness."""
    rate = 2 * hertz[-1]
    warped = np.tan(np.pi * np.clip(hertz, 1, rate / 2 - 1) / rate)
    low, high = np.tan(np.pi * np.array([rng.uniform(80, 400), rng.uniform(3100, 3900) * rate / RATE]) / rate)
    order = rng.integers(2, 6)
    gain = -10 * np.log10((1 + (low / warped) ** (2 * order)) * (1 + (warped / high) ** (2 * order)))
    return np.maximum(gain, -70)


def _room(rng: "np.random.Generator", rate: int) -> Array:
    """The direct sound, then the decaying echoes of a small room."""
    length = int(rng.uniform(0.1, 0.4) * rate)
    echoes = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    return np.r_[1.0, echoes * 10 ** (-rng.uniform(5, 20) / 20) / np.linalg.norm(echoes)]


def _minimum_phase(gain_db: Array) -> Array:
    """The (TAPS,) filter of unit energy that has this gain and the least delay, found by folding the cepstrum."""
    cepstrum = np.fft.irfft(gain_db * np.log(10) / 20)
    cepstrum[1:TAPS] *= 2
    cepstrum[TAPS + 1 :] = 0
    response = np.fft.irfft(np.exp(np.fft.rfft(cepstrum)))[:TAPS]
    return response / np.linalg.norm(response)
