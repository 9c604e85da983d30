"""Acoustic fingerprints: the peaks of a spectrogram, which survive a change of offset, gain or codec.

A fingerprint is an (N, 3) int32 array of frame, frequency bin and level in dB, in order of frame and bin. Triples of
neighbouring peaks are hashed; hashes that agree on an offset propose a match, and the peaks themselves confirm it.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from twowire.features.resample import to_rate
from twowire.turns import bridge, runs
from twowire.types import Array

RATE, WINDOW, HOP = 8000, 512, 128
FRAME_RATE = RATE / HOP
LOW_BIN, HIGH_BIN = 18, 218  # 280 to 3400 Hz, which every telephone line passes
PEAK_FRAMES, PEAK_BINS = 5, 8  # a peak is the highest point this far around
FLOOR_MARGIN = 16  # dB above the quietest tenth of its bin, which noise seldom reaches
PEAK_RANGE = 35  # dB below the loudest sound nearby, beyond which codecs keep little
BLOCK_FRAMES = 2048

FAN = 4  # later peaks, each pair of which makes a hash with a peak
MOST_PLACES = 48  # that are looked at for one hash, so that a common sound costs no more than a rare one
LEAST_VOTES = 3  # frames whose hashes propose a match
MOST_PROPOSALS = 300  # for each ten minutes
LEAST_PEAKS, LEAST_FRAMES = 16, 60  # of a match
SMOOTHING, LEAST_SHARE = 21, 0.38  # of so many successive peaks, this share must coincide
MOST_SCATTER = 2.0  # dB in the levels of matched peaks; nobody says anything twice so exactly
_TIME_BITS = 34  # of a place in a library
_LONGEST = 1 << 22  # frames, 18 hours


class Match(NamedTuple):
    """The frames from `start` to `stop` are heard `offset` frames later in another fingerprint.

    `colour` is how much the two differ in their frequency response, in dB.
    """

    other: int
    offset: int
    start: int
    stop: int
    colour: float


def fingerprint(samples: Array, rate: int) -> Array:
    """Return the fingerprint of samples (n,)."""
    padded = np.pad(to_rate(samples, rate, RATE).astype(np.float32, copy=False), WINDOW // 2)
    frames, window = sliding_window_view(padded, WINDOW)[::HOP], np.hanning(WINDOW).astype(np.float32)
    blocks = max(round(len(frames) / BLOCK_FRAMES), 1)
    edges = np.linspace(0, len(frames), blocks + 1).astype(int)
    found = []
    for start, stop in pairwise(edges):
        first = max(start - PEAK_FRAMES, 0)
        spectra = np.abs(scipy.fft.rfft(frames[first : stop + PEAK_FRAMES] * window)[:, LOW_BIN:HIGH_BIN])
        peaks = _peaks(spectra) + np.array([first, 0, 0])
        found.append(peaks[(peaks[:, 0] >= start) & (peaks[:, 0] < stop)])
    return np.concatenate(found).astype(np.int32)


def _peaks(spectra: Array) -> Array:
    highest = _greatest(_greatest(spectra, PEAK_FRAMES).T, PEAK_BINS).T
    frames, bins = np.nonzero((spectra == highest) & (spectra > 0))
    heights = spectra[frames, bins]
    floors = np.percentile(spectra[::4], 10, axis=0)[bins] * 10 ** (FLOOR_MARGIN / 20)
    masked = _greatest(spectra.max(axis=1), 3 * PEAK_FRAMES)[frames] * 10 ** (-PEAK_RANGE / 20)
    kept = heights > np.maximum(np.maximum(1.6 * floors, masked), 1e-3 * spectra.max())
    return np.column_stack([frames, bins, np.rint(20 * np.log10(heights))])[kept].astype(int)


def _greatest(values: Array, reach: int) -> Array:
    """Return the maximum over the rows within `reach` of each, by doubling the span."""
    values, span = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1)), 1
    while (step := min(span, 2 * reach + 1 - span)) > 0:
        values, span = np.maximum(values[:-step], values[step:]), span + step
    return values


def _hashes(peaks: Array, every: int = 1) -> tuple[Array, Array]:
    """Return hashes of 29 bits, and the frame of each. They begin at one peak in `every`."""
    all_frames, all_bins = peaks[:, 0].astype(np.int64), peaks[:, 1].astype(np.int64) // 2
    frames, bins = all_frames[::every], all_bins[::every]
    later = np.searchsorted(all_frames, frames + 3)[:, None] + np.arange(FAN)
    inside, later = later < len(peaks), np.minimum(later, len(peaks) - 1)
    delays = (all_frames[later] - frames[:, None]) // 3
    codes, usable = all_bins[later] * 16 + delays, inside & (delays < 16)
    first, second = np.triu_indices(FAN, 1)
    low, high = np.minimum(codes[:, first], codes[:, second]), np.maximum(codes[:, first], codes[:, second])
    usable = usable[:, first] & usable[:, second]
    return (bins[:, None] << 22 | low << 11 | high)[usable], np.broadcast_to(frames[:, None], usable.shape)[usable]


class Library:
    """Fingerprints laid end to end, with their hashes in one sorted table."""

    def __init__(self, fingerprints: Sequence[Array] = ()) -> None:
        self.fingerprints: list[Array] = []
        self._starts = np.zeros(1, np.int64)
        self._table = np.zeros(0, np.int64)
        self.extend(fingerprints)

    def extend(self, fingerprints: Sequence[Array]) -> None:
        starts = self._starts[-1] + np.cumsum([0, *(peaks[:, 0].max(initial=0) + 1 for peaks in fingerprints)])
        entries = [
            hashes << _TIME_BITS | frames + start
            for (hashes, frames), start in zip(map(_hashes, fingerprints), starts, strict=False)
        ]
        self.fingerprints += fingerprints
        self._starts, self._table = np.append(self._starts[:-1], starts), np.concatenate([self._table, *entries])
        self._table.sort()

    def match(self, peaks: Array, itself: int = -1, every: int = 1) -> list[Match]:
        """Return the stretches of a fingerprint that are in the library. If it is one of them, `itself` says which.

        Looking up only one peak in `every` is quicker, and may miss brief stretches.
        """
        found: dict[int, list[Match]] = defaultdict(list)
        for other, offset, frames in self._proposals(peaks, itself, every):
            # Music with a beat agrees with itself at many offsets, and one is enough.
            explained = sum(bisect(frames, own.stop) - bisect(frames, own.start - 1) for own in found[other])
            if explained < 0.8 * len(frames):
                found[other] += _confirm(peaks, self.fingerprints[other], other, offset, frames[0], frames[-1])
        return [match for matches in found.values() for match in matches]

    def _proposals(self, peaks: Array, itself: int, every: int) -> Iterator[tuple[int, int, list[int]]]:
        """Yield a fingerprint, an offset, and the frames at which hashes agree on them; the likeliest first."""
        hashes, frames = _hashes(peaks, every)
        order = np.argsort(hashes)
        lows, highs = (np.searchsorted(self._table, hashes[order] + n << _TIME_BITS) for n in (0, 1))
        counts = np.minimum(highs - lows, MOST_PLACES)
        rows = np.repeat(lows - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        places, frames = self._table[rows] & (1 << _TIME_BITS) - 1, np.repeat(frames[order], counts)
        others = np.searchsorted(self._starts, places, "right") - 1
        offsets = places - self._starts[others] - frames
        apart = (others != itself) | (np.abs(offsets) > LEAST_FRAMES)
        votes = np.sort(((others * 2 * _LONGEST + offsets + _LONGEST) * _LONGEST + frames)[apart])
        keys, frames = np.divmod(votes[np.diff(votes, prepend=-1) > 0], _LONGEST)
        # The frames of two copies are seldom in step, so an offset shares its hashes with its neighbours.
        distinct, own = np.unique(keys, return_counts=True)
        lows, highs = np.searchsorted(keys, distinct - 1), np.searchsorted(keys, distinct + 1, "right")
        enough = np.flatnonzero(highs - lows >= LEAST_VOTES)
        taken: set[int] = set()
        for row in enough[np.argsort(-own[enough], kind="stable")]:
            key, agreed = int(distinct[row]), sorted(frames[lows[row] : highs[row]].tolist())
            if key - 1 not in taken and key + 1 not in taken and agreed[-1] - agreed[0] > 2 * PEAK_FRAMES:
                taken.add(key)
                yield key // (2 * _LONGEST), key % (2 * _LONGEST) - _LONGEST, agreed
                if len(taken) >= MOST_PROPOSALS * (1 + peaks[-1, 0] / (600 * FRAME_RATE)):
                    return


def _confirm(peaks: Array, theirs: Array, other: int, offset: int, first: int, last: int) -> Iterator[Match]:
    """Yield the stretches, around the frames `first` to `last`, in which the peaks of the two coincide."""
    reach = int(8 * FRAME_RATE)
    first, last = max(first - reach, theirs[0, 0] - offset - 1), min(last + reach, theirs[-1, 0] - offset + 2)
    peaks = peaks[slice(*np.searchsorted(peaks[:, 0], np.array([first, last], np.int32)))]
    theirs = theirs[slice(*np.searchsorted(theirs[:, 0], np.array([first - 1, last + 1], np.int32) + offset))]
    if min(len(peaks), len(theirs)) < LEAST_PEAKS:
        return
    cells = theirs[:, 0].astype(np.int64) * 256 + theirs[:, 1]
    wanted = (peaks[:, :1].astype(np.int64) + offset + np.arange(-1, 2)) * 256 + peaks[:, 1:2]
    nearest = np.minimum(np.searchsorted(cells, wanted - 1), len(cells) - 1)
    close = np.abs(cells[nearest] - wanted) <= 1
    hits = close.any(axis=1)
    shares = np.convolve(hits, np.ones(SMOOTHING) / SMOOTHING)[SMOOTHING // 2 :][: len(hits)]
    if shares.max() < 0.5:
        return
    gains = theirs[nearest[np.arange(len(peaks)), close.argmax(axis=1)], 2] - peaks[:, 2]
    for start, stop in runs(bridge(shares >= LEAST_SHARE, SMOOTHING + 1)):
        own = start + np.flatnonzero(hits[start:stop])
        if len(own) >= LEAST_PEAKS and peaks[own[-1], 0] - peaks[own[0], 0] >= LEAST_FRAMES:
            colour, scatter = _difference(peaks[own, 1], gains[own])
            if scatter <= MOST_SCATTER:
                yield Match(other, offset, int(peaks[own[0], 0]), int(peaks[own[-1], 0]) + 1, colour)


def _difference(bins: Array, gains: Array) -> tuple[float, float]:
    """Split the gains of matched peaks into a curve over frequency and the rest, and return the size of each in dB."""
    order = np.argsort(bins, kind="stable")
    gains = gains[order]
    curve = np.median(sliding_window_view(np.pad(gains, 3, "reflect"), 7), axis=1)
    steps = np.sort(np.abs(np.diff(gains)))
    return float(curve.std()), float(steps[: len(steps) * 3 // 4].mean())
