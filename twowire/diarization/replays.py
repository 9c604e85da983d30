"""Speech of an earlier call that is played back in a later one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from twowire.diarization.copies import is_copy
from twowire.diarization.fingerprints import FRAME_RATE, LEAST_PEAKS, Library
from twowire.diarization.repeats import covered, recorded_peaks
from twowire.turns import Turn
from twowire.types import Array


class Replay(NamedTuple):
    """From `start` to `end` seconds, a call plays the one at the place `original`. It may be a whole copy of it."""

    original: int
    start: float
    end: float
    is_copy: bool


class EarlierCalls:
    """The fingerprints of some calls. Sharing one of the `greetings` with them does not count."""

    def __init__(self, calls: Sequence[Array], greetings: Library) -> None:
        self._greetings = greetings
        self._library = Library([peaks[~recorded_peaks(greetings, peaks)] for peaks in calls])

    def played_in(self, peaks: Array, turns: Sequence[Turn], itself: int = -1) -> Iterator[Replay]:
        """Yield the calls whose sound is in the `turns` of another. Shared music, in which nobody speaks, is not."""
        peaks = peaks[~recorded_peaks(self._greetings, peaks)]
        matches, times = self._library.match(peaks, itself), peaks[:, 0] / FRAME_RATE
        starts, ends = np.sort([turn[:2] for turn in turns], axis=0).T
        is_spoken = np.searchsorted(starts, times) > np.searchsorted(ends, times)
        for other in sorted({match.other for match in matches} - {itself}):
            own = [match for match in matches if match.other == other]
            if len(played := times[covered(peaks, own) & is_spoken]) >= LEAST_PEAKS:
                copy = is_copy(peaks, self._library.fingerprints[other], own)
                yield Replay(other, float(played[0]), float(played[-1]), copy)
