"""How good the audio behind a side is: noise, clipping, bandwidth, compression and speed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.features.speaker import SpeakerFeatureOptions, speaker_features
from twowire.features.vad import DECIBELS_PER_NEPER, detect_speech
from twowire.features.waveform import log_energy, splice, to_frames
from twowire.gmm.model import DiagGmm
from twowire.types import Array

RATE = 8000
MEASURED_FRAMES = 1500  # of a side's speech
# Beyond these limits a side counts as damaged. docs/quality.md says how they were chosen.
LEAST_SNR, MOST_CLIPPED, LEAST_BANDWIDTH = 8.0, 0.03, 2000.0
MOST_HOLES, CODEC_BANDWIDTH = 0.06, 3200.0
# In nats a frame. Audio whose fit to the model of speech exceeds the first value is not tried at other speeds.
USUAL_FIT, LEAST_FIT, CLEAR_GAIN, SUSPECT_GAIN = -8.5, -13.5, 2.5, 1.0
LEAST_FRAMES = 300  # of speech, for its speed to be judged


class Quality(NamedTuple):
    """`snr` is in dB, and `bandwidth` in Hz, up to 4000. `clipped` is the share of the samples that are at their limit.

    `holes` is the share of the spectrum that a codec dropped. Its file plays `speed` times too fast, which was
    mended before the analysis.
    """

    snr: float
    clipped: float
    bandwidth: float
    holes: float
    speed: float

    def faults(self) -> list[str]:
        """Say what makes the voice hard to recognise."""
        return [fault for fault, is_there in self._checks().items() if is_there]

    def is_poor(self) -> Array:
        """Whether it has any fault. For many sides at once, let each field be an array."""
        return np.any([*self._checks().values()], axis=0)

    def _checks(self) -> dict[str, bool]:
        is_compressed = (self.holes > MOST_HOLES) & (self.bandwidth < CODEC_BANDWIDTH)
        return {
            "clipped": self.clipped > MOST_CLIPPED,
            "compressed at too low a bit rate": is_compressed,
            "muffled": (self.bandwidth < LEAST_BANDWIDTH) & (self.holes <= MOST_HOLES),
            "noisy": self.snr < LEAST_SNR,
        }


@dataclass(frozen=True)
class SpeechModel:
    """A UBM with its front end, as a judge of whether sound is speech at its natural speed."""

    mfcc: MfccOptions
    front_end: SpeakerFeatureOptions
    ubm: DiagGmm

    def fit(self, samples: Array) -> float:
        """Return how much better the UBM explains samples (n,) at 8 kHz than their own best Gaussian, or NaN.

        The UBM's likelihood alone would rise for any sound that varies less, as slowed speech does.
        """
        mfcc = mfcc_of_call(samples, RATE, self.mfcc)
        if np.sum(speech := detect_speech(mfcc)) < LEAST_FRAMES:
            return np.nan
        feats = speaker_features(mfcc, speech, self.front_end)
        count, dim = feats.shape
        log_volume = np.linalg.slogdet(np.cov(feats.T) + 1e-6 * np.eye(dim))[1] + dim * (dim + 1) / (2 * count)
        return float(self.ubm.log_likelihoods(feats).mean() + (log_volume + dim) / 2 + dim * np.log(2 * np.pi) / 2)

    def likeliest_speed(self, samples: Array, others: Mapping[float, Callable[[], Array]], is_suspect: bool) -> float:
        """Return 1, or a speed of the `others` if that is clearly the one.

        `others` gives, for each speed, the samples slowed down by that factor. If the audio's rate `is_suspect`, less
        evidence will do.
        """
        if (own := self.fit(samples)) > USUAL_FIT and not is_suspect:
            return 1.0
        fits = {speed: fit for speed, slowed in others.items() if (fit := self.fit(slowed())) > LEAST_FIT}
        best = max(fits, key=fits.__getitem__, default=1.0)
        # Speech that plays too fast may be too brief to judge as it is.
        needed = USUAL_FIT if np.isnan(own) else own + (SUSPECT_GAIN if is_suspect else CLEAR_GAIN)
        return best if fits and fits[best] > needed else 1.0


def measure(sound: Sound, alone: Array, speed: float) -> Quality:
    """Measure one speaker, given the numbers (n,) of the 10 ms frames in which they speak alone."""
    frames = to_frames(sound.at(RATE), RATE)
    if not len(rows := alone[alone < len(frames)]):
        return Quality(0.0, 0.0, 0.0, 0.0, speed)
    levels = log_energy(frames) * DECIBELS_PER_NEPER
    snr = np.percentile(levels[rows], 75) - np.percentile(levels, 2)
    rows = rows[max(len(rows) - MEASURED_FRAMES, 0) // 2 :][:MEASURED_FRAMES]
    speech, original = splice(frames, rows), np.abs(to_frames(sound.samples, sound.rate)[rows])
    clipped = np.mean(original > 0.9 * np.percentile(original, 99.9))
    return Quality(float(snr), float(clipped), *_spectrum(speech), speed)


def _spectrum(speech: Array) -> tuple[float, float]:
    """Return the bandwidth of speech (n,), and the share of holes between 500 and 3000 Hz, in its louder frames."""
    size = 256
    frames = np.pad(speech, (0, -len(speech) % size)).reshape(-1, size)
    power = np.abs(np.fft.rfft(frames * np.blackman(size))) ** 2 + 1e-9
    decibels = 10 * np.log10(power[power.sum(axis=1) >= np.median(power.sum(axis=1))])
    usual, band = np.median(decibels, axis=0), slice(500 * size // RATE, 3000 * size // RATE)
    bandwidth = np.flatnonzero(usual > usual.max() - 50)[-1] * RATE / size
    return float(bandwidth), float(np.mean(decibels[:, band] < usual[band] - 25))
