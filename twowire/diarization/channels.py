"""Whether each channel of a recording has its own speaker, or all hold the same sound.

A channel carries a party if it is sometimes much louder than an echo of the other channels could make it.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from twowire.features.vad import detect_loud, tidy
from twowire.turns import FRAMES_PER_SECOND, PAUSE_FRAMES, bridge, runs
from twowire.types import Array

LONGEST_DELAY = 60  # frames by which an echo may lag
ECHO_SPREAD = 3  # frames around its delay over which an echo is heard at full strength
ECHO_DECAY = 1.5  # dB a frame by which it then fades
ECHO_MARGIN = 9  # dB above the expected echo, from which a sound is the channel's own
LEAST_ISOLATION = 14  # dB lost by a sound that goes to the other channel and back; microphones in one room lose less
LEAST_FRAMES = 30  # of sound of its own, for a channel to carry a party
EDGE_FRAMES = 5  # kept around a channel's own sounds, for their weak beginnings and ends


class Track(NamedTuple):
    """Samples (n,) of some of the speakers, and the stretches of seconds (k, 2) that hold at most an echo.

    It has a `channel` if the call's parties have one each.
    """

    samples: Array
    echoes: Array = np.zeros((0, 2))
    channel: int | None = None


def mix(samples: Array) -> Array:
    """Return (n,) or (n, channels) samples as one channel, in which none cancels another."""
    if samples.ndim == 1 or samples.shape[1] == 1:
        return samples.reshape(-1)
    products = samples.T @ samples
    norms = np.sqrt(np.diagonal(products))
    signs = np.where(products[norms.argmax()] < -0.3 * norms * norms.max(), -1, 1) * (norms > 0)
    signs *= signs[np.abs(signs).argmax()]  # the first channel keeps its polarity
    return np.asarray(samples @ (signs / max(np.count_nonzero(signs), 1)).astype(samples.dtype))


def separate(samples: Array, rate: int) -> list[Track]:
    """Return a track for each channel of (n, channels) samples that carries a party, or else one for them all."""
    if samples.ndim == 1 or samples.shape[1] == 1 or len(samples) < rate:
        return [Track(mix(samples))]
    levels = [_levels(channel, rate) for channel in samples.T]
    loud = [detect_loud(own) for own in levels]
    heard = [number for number, own in enumerate(loud) if own.sum() >= LEAST_FRAMES]
    leaks = {(to, by): _leak(levels[to], levels[by], loud[by]) for to, by in permutations(heard, 2)}
    groups: list[list[int]] = []  # of channels that hear the same
    for number in heard:
        alike = (g for g in groups if leaks[number, g[0]].gain + leaks[g[0], number].gain > -LEAST_ISOLATION)
        if (group := next(alike, None)) is None:
            groups.append([number])
        else:
            group.append(number)
    tracks = []
    for group in groups if len(groups) > 1 else []:
        number = group[0]
        others = [leaks[number, other[0]] for other in groups if other is not group]
        own = loud[number] & tidy(levels[number] > np.max([leak.levels for leak in others], axis=0) + ECHO_MARGIN)
        if own.sum() >= LEAST_FRAMES:
            echo = np.any([leak.active for leak in others], axis=0) & ~_widen(bridge(own, PAUSE_FRAMES), EDGE_FRAMES)
            channel = mix(samples[:, group]) if len(group) > 1 else samples[:, number]  # a view costs no memory
            tracks.append(Track(channel, runs(echo) / FRAMES_PER_SECOND, number))
    return tracks if len(tracks) > 1 else [Track(mix(samples))]


class _Leak(NamedTuple):
    """What one channel hears of another: the gain in dB, the level (T,) that it may reach, and when, (T,) bool."""

    gain: float
    levels: Array
    active: Array


def _leak(levels: Array, source: Array, speaking: Array) -> _Leak:
    """Measure the echo while the source speaks, in the frames where this channel is quieter: it is mostly listening."""
    strong = np.flatnonzero(source >= np.median(source[speaking]))
    strong = strong[:: 1 + len(strong) // 3000]
    gains = levels[np.minimum(strong + np.arange(LONGEST_DELAY)[:, None], len(levels) - 1)] - source[strong]
    low, usual = np.percentile(gains, [5, 35], axis=1)
    delay = int(np.argmin(usual - low))  # at which the gain is steadiest
    gain = float(usual[delay])
    source, speaking = (np.pad(each, (delay, 0), "edge")[: len(levels)] for each in (source, speaking))
    fading = ECHO_DECAY * np.arange(len(source))
    reach = _widen(np.maximum.accumulate(source + fading) - fading, ECHO_SPREAD)
    return _Leak(gain, reach + gain, _widen(speaking, 4 * ECHO_SPREAD))


def _levels(samples: Array, rate: int) -> Array:
    """Return the level in dB of each 10 ms, smoothed over its neighbours."""
    count = len(samples) * FRAMES_PER_SECOND // rate
    edges = np.arange(count) * rate // FRAMES_PER_SECOND
    slopes = 1.3 * samples  # the difference and 0.3 of the signal, so that hum and rumble count little; made in place
    slopes[1:] -= samples[:-1]
    slopes[0] -= samples[0]
    slopes -= 0.3 * samples.mean()
    powers = np.add.reduceat(np.square(slopes, out=slopes), edges) * FRAMES_PER_SECOND / rate
    return np.asarray(10 * np.log10(np.convolve(powers, [0.25, 0.5, 0.25], "same") + 1e-8 * powers.max() + 1e-20))


def _widen(values: Array, frames: int) -> Array:
    """Return the greatest value within so many frames of each."""
    return np.asarray(sliding_window_view(np.pad(values, frames, "edge"), 2 * frames + 1).max(axis=1))
