"""Find greetings, announcements and hold music, here called *recordings*, from their being played more than once.

Two calls that share a stretch and differ elsewhere at the same moments have a recording in common. Two that never
differ are copies of one call. Calls are compared a batch at a time, and what a batch reveals goes into a catalogue
against which every call is matched, so time is linear in the collection and memory is bounded.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
import xxhash

from twowire.diarization.fingerprints import FRAME_RATE, LEAST_PEAKS, Library, Match
from twowire.turns import runs
from twowire.types import Array

BATCH_PEAKS = 2_000_000  # about 20 hours
CATALOGUE_PEAKS = RECENT_PEAKS = 300_000
OWN_PEAKS, OWN_SECONDS = 50, 2.5  # of unshared sound, and without a break, that tell one call from another
SHORTEST_SECONDS = 1.5  # of a recording
SAME_COLOUR = 0.7  # dB
FEW_PIECES, BRIEF_SECONDS = 3, 60
WEAK_VOTES = 2, 6  # calls needed if each shows only one sign of a recording: a tenth of all, within these limits
FEW_CALLS = 10  # among fewer, two calls are enough to show a recording
MANY_CALLS = 4, 15  # a stretch that half the calls share, within these limits, is a recording however they vote
PAUSE_SECONDS, SNAP_SECONDS, MARGIN_SECONDS = 0.3, 0.7, 0.6

Stretches = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Repeats:
    """The fingerprints of known recordings, and by name those of some `recent` calls, which later ones may repeat."""

    recordings: Sequence[Array] = ()
    recent: Mapping[str, Array] = field(default_factory=dict)

    def __or__(self, other: "Repeats") -> "Repeats":
        distinct = {_digest(peaks): peaks for peaks in (*self.recordings, *other.recordings)}
        return Repeats(list(distinct.values()), {**self.recent, **other.recent})

    def forget(self, names: Iterable[str]) -> "Repeats":
        gone = set(names)
        return Repeats(self.recordings, {name: peaks for name, peaks in self.recent.items() if name not in gone})


class Survey(NamedTuple):
    """All that is now known; the seconds of each call that are `recorded`; for each copy, the first of its `copies`."""

    repeats: Repeats
    recorded: dict[str, Stretches]
    copies: dict[str, str]


def survey(calls: Mapping[str, Array], known: Repeats = Repeats(), remember: bool = False) -> Survey:
    """Compare the calls' fingerprints, which are read a few times over and not kept, unless to `remember` the last.

    The result depends neither on the calls' names nor on their order.
    """
    twins: dict[str, list[str]] = defaultdict(list)
    for name in sorted(calls):
        if len(peaks := calls[name]) >= LEAST_PEAKS:
            twins[_digest(peaks)].append(name)
    names = [twins[digest][0] for digest in sorted(twins)]
    catalogue, links = Library(known.recordings), list[tuple[str, str]]()
    earlier = [peaks for peaks in known.recent.values() if _digest(peaks) not in twins]
    for batch in batches(names, calls):
        members = list(batch)
        links += [(members[a], members[b]) for a, b in _learn(catalogue, list(batch.values()), earlier)]
        if sum(map(len, catalogue.fingerprints)) > CATALOGUE_PEAKS:
            catalogue = Library(_most_used(catalogue, batch.values()))
    recorded, sizes = dict[str, Stretches](), dict[str, int]()
    for own in twins.values():
        sizes[own[0]] = len(peaks := calls[own[0]])
        if stretches := _stretches(peaks, recorded_peaks(catalogue, peaks)):
            recorded |= dict.fromkeys(own, stretches)
    recent = _latest(known.recent, calls) if remember else {}
    return Survey(
        Repeats(catalogue.fingerprints, recent),
        recorded,
        _firsts(sorted(twins.values(), key=lambda own: sizes[own[0]]), links),
    )


def _learn(catalogue: Library, calls: list[Array], earlier: list[Array]) -> list[tuple[int, int]]:
    """Add to the catalogue what repeats among some calls and `earlier` ones. Return the pairs that are copies."""
    library, alike = Library(calls + earlier), []

    @cache
    def live(number: int) -> Array:
        """Return a call's peaks, less those of the recordings known so far."""
        whole = library.fingerprints[number]
        return whole[~recorded_peaks(catalogue, whole)]

    for number in range(len(calls)):
        peaks = live(number)
        by_call = defaultdict(list)
        for match in library.match(peaks, number):
            by_call[match.other].append(match)
        votes, sharers = np.zeros((2, len(peaks)))
        for other, matches in by_call.items():
            shared = covered(peaks, matches)
            if other == number:
                votes += shared * (_own(peaks[:, 0], ~shared) >= OWN_PEAKS)  # or the whole call is there twice
            elif not len(live(other)):
                continue
            elif differ(peaks, shared, live(other), matches):
                votes += shared * _vote(peaks, shared, matches, len(library.fingerprints))
                sharers += shared
            elif other < len(calls):
                alike.append((number, other, matches))
        recorded = (votes > 0.99) | (sharers >= np.clip(len(library.fingerprints) // 2, *MANY_CALLS))
        pieces = (peaks[start:stop] for start, stop in runs(recorded) if stop - start >= LEAST_PEAKS)
        if new := [piece for piece in pieces if np.ptp(piece[:, 0]) >= SHORTEST_SECONDS * FRAME_RATE]:
            catalogue.extend(new)
            live.cache_clear()
    # If a caller hangs up during the greeting, all of the call matches other calls, but it is not a copy of them.
    return [(one, other) for one, other, matches in alike if covered(live(one), matches).sum() >= OWN_PEAKS]


def differ(peaks: Array, shared: Array, theirs: Array, matches: list[Match]) -> bool:
    """Whether, once aligned, each call has sound that the other lacks during the time that they overlap."""
    offset = max(matches, key=lambda match: match.stop - match.start).offset
    mirrored = [match._replace(start=match.start + match.offset, stop=match.stop + match.offset) for match in matches]
    ours, their_frames = peaks[:, 0], theirs[:, 0] - offset
    first, last = max(ours[0], their_frames[0]), min(ours[-1], their_frames[-1])
    edit = _edited_span([match for match in matches if abs(match.offset - offset) <= 1])
    own, their_own = (
        _own(frames, ~inside & (frames >= first) & (frames <= last) & ((frames < edit.start) | (frames >= edit.stop)))
        for frames, inside in ((ours, shared), (their_frames, covered(theirs, mirrored)))
    )
    return min(own, their_own) >= max(OWN_PEAKS, 0.03 * int(shared.sum()))


def _edited_span(in_step: Sequence[Match]) -> range:
    """Return the frames over which two calls keep in step, if they are the same for most of that time.

    What differs there was replaced in one of them, as by a bleep. Different calls would drift apart.
    """
    span = range(min(match.start for match in in_step), max(match.stop for match in in_step))
    return span if 2 * sum(match.stop - match.start for match in in_step) > len(span) else range(0)


def _own(frames: Array, unshared: Array) -> int:
    """Count the unshared peaks, but for short runs of them, which a poor copy has too."""
    return sum(int(b - a) for a, b in runs(unshared) if frames[b - 1] - frames[a] >= OWN_SECONDS * FRAME_RATE)


def _vote(peaks: Array, shared: Array, matches: list[Match], num_calls: int) -> float:
    """Return one other call's vote that a shared stretch is a recording. A total of 1 is enough.

    A recording has the same frequency response each time, and comes in a few brief pieces. Other shared audio is more
    likely a person's speech, in an edited copy or as an echo. So is what only two among many calls share: one
    of them plays the other back.
    """
    lengths = [match.stop - match.start for match in matches]
    same_line = np.average([match.colour for match in matches], weights=lengths) <= SAME_COLOUR
    pieces = _stretches(peaks, shared)
    few = min(len(pieces), len({match.offset for match in matches})) <= FEW_PIECES
    brief = few and sum(end - start for start, end in pieces) <= BRIEF_SECONDS
    strong = 1.0 if num_calls < FEW_CALLS else 0.5
    return (-0.5, 1 / float(np.clip(num_calls // 10, *WEAK_VOTES)), strong)[int(same_line) + int(brief)]


def recorded_peaks(catalogue: Library, peaks: Array) -> Array:
    """Return which peaks are of a recording in the catalogue, (N,) bool."""
    return covered(peaks, catalogue.match(peaks) if catalogue.fingerprints else [])


def covered(peaks: Array, matches: Sequence[Match]) -> Array:
    """Return which peaks lie in any of the matches, (N,) bool."""
    inside = np.zeros(len(peaks), dtype=bool)
    for start, stop in np.searchsorted(peaks[:, 0], [(match.start, match.stop) for match in matches]):
        inside[start:stop] = True
    return inside


def _stretches(peaks: Array, marked: Array) -> Stretches:
    """Return the seconds of the marked peaks.

    Their ends are moved to pauses, so that they do not shift as the catalogue grows.
    """
    if not marked.any():
        return ()
    times, marked = peaks[:, 0] / FRAME_RATE, marked.copy()
    breaks = np.flatnonzero(np.diff(times, prepend=-np.inf, append=np.inf) > PAUSE_SECONDS)
    for phrase in map(slice, breaks[:-1], breaks[1:]):
        own, when = marked[phrase], times[phrase]
        if own.any() and np.ptp(when[own]) < PAUSE_SECONDS and own.mean() < 0.5:
            own[:] = False  # a chance hit or two, in the first word that follows
        for start, stop in runs(~own) if own.any() else ():
            own[start:stop] = when[stop - 1] - when[start] <= SNAP_SECONDS
    for start, stop in runs(~marked):  # stray peaks between two stretches, or at an end of the call
        marked[start:stop] = stop - start <= 3 and times[min(stop, len(times) - 1)] - times[max(start - 1, 0)] < 2
    before = np.maximum(times - MARGIN_SECONDS, (times + np.r_[-times[0], times[:-1]]) / 2)
    after = np.minimum(times + MARGIN_SECONDS, (times + np.r_[times[1:], np.inf]) / 2)
    return tuple((round(float(before[a]), 2), round(float(after[b - 1]), 2)) for a, b in runs(marked))


def batches(names: list[str], calls: Mapping[str, Array]) -> Iterator[dict[str, Array]]:
    """Yield as many fingerprints at a time as one library should hold."""
    batch, size = {}, 0
    for name in names:
        batch[name] = calls[name]
        if (size := size + len(batch[name]) + OWN_PEAKS) >= BATCH_PEAKS:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _most_used(catalogue: Library, calls: Iterable[Array]) -> list[Array]:
    uses = Counter(other for peaks in calls for other in {match.other for match in catalogue.match(peaks)})
    ranked = [peaks for _, peaks in sorted(enumerate(catalogue.fingerprints), key=lambda entry: -uses[entry[0]])]
    return ranked[: np.searchsorted(np.cumsum([len(peaks) for peaks in ranked]), CATALOGUE_PEAKS, "right")]


def _latest(recent: Mapping[str, Array], calls: Mapping[str, Array]) -> dict[str, Array]:
    """Return the last of the calls, old and new, that fit in the memory, oldest first. Of a long one, its start."""
    kept, size = {}, 0
    new = dict.fromkeys(calls)
    for name in reversed([*(name for name in recent if name not in new), *new]):
        peaks = (calls[name] if name in new else recent[name])[: RECENT_PEAKS // 20]
        if (size := size + len(peaks)) > RECENT_PEAKS:
            break
        if len(peaks) >= LEAST_PEAKS:
            kept[name] = peaks
    return dict(reversed(kept.items()))


def _firsts(twins: list[list[str]], links: list[tuple[str, str]]) -> dict[str, str]:
    """Group calls, given shortest first, and return for each that has a copy the first name in its group.

    A call joins a group only if it shares sound with the group's shortest. So a file that joins several calls does not
    make them one.
    """
    neighbours = defaultdict(set)
    for one, other in links:
        neighbours[one].add(other)
        neighbours[other].add(one)
    groups: dict[str, list[str]] = {}
    for own in twins:
        shortest = min((name for name in neighbours[own[0]] if name in groups), default=own[0])
        groups.setdefault(shortest, []).extend(own)
    return {name: min(group) for group in groups.values() if len(group) > 1 for name in group}


def _digest(peaks: Array) -> str:
    return xxhash.xxh3_128_hexdigest(peaks.astype(np.int32).tobytes())
