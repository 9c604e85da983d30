"""Cutting a call into *pieces* of one voice each, and turning the pieces' speakers into everybody's turns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from twowire.diarization.windows import LONG_FRAMES, WINDOW_FRAMES, Window
from twowire.turns import FRAMES_PER_SECOND, runs
from twowire.types import Array

SHORTEST, LONGEST = 40, 300  # frames of a piece; what is shorter takes its speaker from its windows
_TAPER = np.hamming(WINDOW_FRAMES).astype(np.float32)  # a window is least sure at its ends
_HINT = 0.1  # seconds' worth of evidence that a window's speakers are different people


def cut_pieces(windows: Sequence[Window], levels: Array) -> Array:
    """Return the (start, stop) frames of the pieces, (N, 2), given every frame's level (T,).

    Each frame is judged by the window in whose middle it lies, so that no speech is embedded twice.
    """
    alone, changes = np.zeros((2, len(levels)), dtype=bool)
    edges = [0, *((a.span.stop + b.span.start) // 2 for a, b in pairwise(windows)), len(levels)]
    for window, start, stop in zip(windows, edges, edges[1:], strict=False):
        own, who = slice(start - window.span.start, stop - window.span.start), window.alone
        alone[start:stop] = who[own].any(axis=1)
        changes[start:stop] = np.diff(who, axis=0, prepend=who[:1])[own].any(axis=1)
    pieces = [piece for start, stop in runs(alone & ~changes).tolist() for piece in _divide(start, stop, levels)]
    return np.array(pieces, dtype=int).reshape(-1, 2)


def _divide(start: int, stop: int, levels: Array) -> Iterator[tuple[int, int]]:
    """Cut where it is quietest, since that is where the network would have missed a change of speaker."""
    while stop - start > LONGEST:
        first, last = start + FRAMES_PER_SECOND, min(start + LONGEST, stop - FRAMES_PER_SECOND)
        cut = first + int(np.convolve(levels[first - 5 : last + 5], np.ones(11), "valid").argmin())
        yield start, cut
        start = cut
    if stop - start >= SHORTEST:
        yield start, stop


def thin_out(pieces: Array) -> Array:
    """Return the pieces (N, 2) worth embedding. In a long call, a piece that continues an embedded one is skipped."""
    kept = np.ones(len(pieces), dtype=bool)
    if np.diff(pieces).sum() > LONG_FRAMES:
        for number in range(1, len(pieces)):
            kept[number] = not kept[number - 1] or pieces[number, 0] != pieces[number - 1, 1]
    return pieces[kept]


def spread(windows: Sequence[Window], pieces: Array, leanings: Array) -> tuple[Array, Array]:
    """Return who speaks in each frame, (T, S) bool, and the chance (T,) that anyone does.

    `leanings` (N, S) are how clearly each piece is each speaker's.
    The windows say how many speak. Each of a window's speakers votes for those whose pieces it covers, but a piece
    that is at least half as clear as usual overrides the vote, because the network often merges two similar voices.
    """
    length, count = windows[-1].span.stop, leanings.shape[1]
    known, votes = np.zeros((2, length, count), np.float32)
    voices, weights = np.zeros((length, 2), np.float32), np.zeros((length, 1), np.float32)
    for (start, stop), leaning in zip(pieces, leanings, strict=True):
        known[start:stop] = leaning
    for window in windows:
        activity, taper = window.activity, _TAPER[: len(window.posteriors), None]
        votes[window.span] += taper * activity @ _identities(activity.T @ known[window.span] / FRAMES_PER_SECOND)
        voices[window.span] += taper * window.at_least
        weights[window.span] += taper
    votes /= weights
    for (start, stop), leaning in zip(pieces, leanings, strict=True):
        votes[start:stop] = votes[start:stop].mean(axis=0) + 2 * leaning
    ranks = np.argsort(np.argsort(-votes, axis=1, kind="stable"), axis=1)
    return ranks < np.sum(voices > weights / 2, axis=1, keepdims=True), voices[:, 0] / weights[:, 0]


def _identities(seconds: Array) -> Array:
    """Return how likely each of a window's speakers is to be each of the call's, from the seconds (3, S) they share."""
    evidence = seconds + _HINT / (1 + seconds.sum(axis=0) - seconds)
    return evidence / evidence.sum(axis=1, keepdims=True)
