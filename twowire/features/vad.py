"""Speech detection from energy alone. Every threshold is relative, so the recording level does not matter."""

import numpy as np

from twowire.turns import bridge, runs
from twowire.types import Array

DECIBELS_PER_NEPER = 10 / np.log(10)
SPEECH_RANGE = 30  # dB from the peaks of speech down to its weakest sounds
LEAST_RANGE = 10  # dB below the peaks that count as speech however high the floor seems
NOISE_MARGIN = 7  # dB by which steady noise wanders above its floor
MUTE_RANGE = 50  # dB; frames further below the peaks are a muted line, and say nothing about the noise
SHORTEST_PAUSE = 20  # frames
SHORTEST_SPEECH = 12  # frames


def detect_speech(mfcc: Array) -> Array:
    """Return which frames are speech, (T,) bool, from MFCCs (T, D) whose first column is the log energy."""
    return detect_loud(mfcc[:, 0] * DECIBELS_PER_NEPER)


def detect_loud(levels: Array) -> Array:
    """Return the 10 ms frames that stand out from the noise, (T,) bool, given their levels in dB, (T,)."""
    if len(levels) == 0:
        return np.zeros(0, dtype=bool)
    # Peaks are measured on loud frames only, so that a few words in a long silence are found.
    loud = levels[levels > np.percentile(levels, 5) + NOISE_MARGIN]
    if len(loud) == 0:
        return np.zeros(len(levels), dtype=bool)
    peak = np.percentile(loud, 93)
    floor = np.percentile(levels[levels > peak - MUTE_RANGE], 5)
    return tidy(levels > np.clip(floor + NOISE_MARGIN, peak - SPEECH_RANGE, peak - LEAST_RANGE))


def tidy(active: Array) -> Array:
    """Drop clicks, bridge the gaps within phrases, then drop what is too short for a word. (T,) bool to (T,) bool."""
    return drop_short(bridge(drop_short(active, 3), SHORTEST_PAUSE), SHORTEST_SPEECH)


def drop_short(active: Array, shortest: int) -> Array:
    kept = np.zeros(len(active), dtype=bool)
    for start, stop in runs(active):
        kept[start:stop] = stop - start >= shortest
    return kept
