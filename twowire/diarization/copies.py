"""Which calls hold the sound of some others, judged by their fingerprints."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.diarization.fingerprints import FRAME_RATE, LEAST_PEAKS, Library, Match
from twowire.diarization.repeats import OWN_PEAKS, OWN_SECONDS, batches, covered, differ, recorded_peaks
from twowire.types import Array

SCREENED, SCREENED_PEAKS = 4, 100  # a first look at a call uses one peak in four, or more to have a hundred
_STEP = 0.25  # seconds in which sound is counted


class Holder(NamedTuple):
    """The call `name` contains audio of the call `original`. A true copy holds all of it, and nothing else."""

    name: str
    original: str
    is_copy: bool


def find_holders(
    originals: Mapping[str, Array], calls: Callable[[], Iterable[tuple[str, Array]]], recordings: Sequence[Array]
) -> Iterator[Holder]:
    """Go through `calls()` once for every 20 hours of originals. Sharing one of the `recordings` does not count."""
    greetings = Library(recordings)

    def live(peaks: Array) -> Array:
        return peaks[~recorded_peaks(greetings, peaks)]

    for batch in batches(list(originals), originals):
        names, library = list(batch), Library([live(peaks) for peaks in batch.values()])
        shortest = min(map(len, library.fingerprints))
        for name, peaks in calls():
            if name in originals or len(peaks) < LEAST_PEAKS:
                continue
            every = min(max(min(len(peaks), shortest) // SCREENED_PEAKS, 1), SCREENED)
            for number in sorted({match.other for match in library.match(peaks, every=every)}):
                ours, theirs = live(peaks), library.fingerprints[number]
                shared = covered(ours, matches := Library([theirs]).match(ours)).sum()
                if shared >= min(OWN_PEAKS, len(theirs) / 2):
                    yield Holder(name, names[number], bool(shared >= OWN_PEAKS) and is_copy(ours, theirs, matches))


def is_copy(ours: Array, theirs: Array, matches: list[Match]) -> bool:
    """Once aligned, copies begin and end together, and never say different things. A codec may blur some of it."""
    offset, shared = max(matches, key=lambda match: match.stop - match.start).offset, covered(ours, matches)
    one, other = ours[:, 0], theirs[:, 0] - offset
    overhangs = [
        outside
        for own, (first, last) in ((one, other[[0, -1]]), (other, one[[0, -1]]))
        for outside in (own[own < first], own[own > last])
        if len(np.unique(outside // (_STEP * FRAME_RATE))) * _STEP >= OWN_SECONDS
    ]
    return not overhangs and shared.mean() > 0.5 and not differ(ours, shared, theirs, matches)


def still_played(recordings: Sequence[Array], calls: Iterable[Array]) -> set[int]:
    """Return the numbers of the recordings that are in any of the calls, reading no more of those than it must."""
    missing = list(range(len(recordings)))
    library = Library(recordings)
    for peaks in calls if missing else ():
        if found := {missing[match.other] for match in library.match(peaks)}:
            if not (missing := [number for number in missing if number not in found]):
                break
            library = Library([recordings[number] for number in missing])
    return set(range(len(recordings))) - set(missing)
