"""Diarization error, by the rules of NIST's md-eval, in continuous time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from twowire.turns import Turn
from twowire.types import Array

Span = tuple[float, float]


class DiarizationErrors(NamedTuple):
    """Seconds of speaker time: two people talking for one second count as two."""

    speech: float
    missed: float
    false_alarm: float
    confusion: float

    @property
    def rate(self) -> float:
        """The diarization error rate. There must be some speech."""
        return (self.missed + self.false_alarm + self.confusion) / self.speech


def add_errors(errors: Iterable[DiarizationErrors]) -> DiarizationErrors:
    """Pool the errors of several recordings."""
    return DiarizationErrors(*np.reshape(list(errors), (-1, 4)).sum(axis=0).tolist())


def diarization_errors(
    reference: Sequence[Turn],
    output: Sequence[Turn],
    collar: float = 0.0,
    score_overlap: bool = True,
    regions: Sequence[Span] | None = None,
) -> DiarizationErrors:
    """Score one recording.

    `collar` seconds on each side of every reference boundary are left out. Only `regions` are scored, by default
    from the first reference turn to the last. Speakers are paired over all of `regions`, collars and overlap included.
    """
    collars = [(time - collar, time + collar) for turn in reference for time in turn[:2]]
    edges, seconds = _stretches(reference, output, regions, collars)
    said, heard = _activity(reference, edges), _activity(output, edges)

    rows, columns = scipy.optimize.linear_sum_assignment((said * seconds) @ heard.T, maximize=True)
    num_said, num_heard, num_right = said.sum(axis=0), heard.sum(axis=0), (said[rows] & heard[columns]).sum(axis=0)
    num_both = np.minimum(num_said, num_heard)
    seconds = seconds * ~_covered(collars, edges) * (score_overlap | (num_said < 2))
    counts = np.array([num_said, num_said - num_both, num_heard - num_both, num_both - num_right])
    return DiarizationErrors(*(counts @ seconds).tolist())


def jaccard_errors(reference: Sequence[Turn], output: Sequence[Turn], regions: Sequence[Span] | None = None) -> Array:
    """Return the Jaccard error of each reference speaker, as DIHARD defines it: with no collar, and overlap scored.

    It is the share of the time of a speaker and their match together in which only one of them talks.
    """
    edges, seconds = _stretches(reference, output, regions)
    said, heard = _activity(reference, edges), _activity(output, edges)
    said = said[said @ seconds > 0]
    both = (said * seconds) @ heard.T
    agreement = both / ((said @ seconds)[:, None] + heard @ seconds - both)
    rows, columns = scipy.optimize.linear_sum_assignment(agreement, maximize=True)
    errors = np.ones(len(said))
    errors[rows] -= agreement[rows, columns]
    return errors.clip(min=0)


def main_speaker(reference: Sequence[Turn], chosen: Sequence[Turn]) -> str | None:
    """Return the reference speaker who talks most during the chosen turns, or None if nobody does."""
    edges = np.unique([turn[:2] for turn in (*reference, *chosen)])
    shared = _activity(reference, edges) @ (np.diff(edges) * _covered([turn[:2] for turn in chosen], edges))
    return sorted({turn.speaker for turn in reference})[shared.argmax()] if shared.any() else None


def _stretches(
    reference: Sequence[Turn], output: Sequence[Turn], regions: Sequence[Span] | None, collars: Sequence[Span] = ()
) -> tuple[Array, Array]:
    """Return the edges (E,) between which nothing changes, and the seconds (E - 1,) of each stretch in the regions."""
    boundaries = [time for turn in reference for time in turn[:2]]
    if regions is None:
        regions = [(min(boundaries, default=0), max(boundaries, default=0))]
    edges = np.unique([*boundaries, *np.ravel([*regions, *collars, *(turn[:2] for turn in output)])])
    return edges, np.diff(edges) * _covered(regions, edges)


def _activity(turns: Sequence[Turn], edges: Array) -> Array:
    """Return who talks in each stretch, a boolean (speakers, edges - 1) array with the speakers in sorted order."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for start, end, speaker in turns:
        spans[speaker].append((start, end))
    rows = [_covered(spans[speaker], edges) for speaker in sorted(spans)]
    return np.array(rows, dtype=bool).reshape(len(rows), len(edges[1:]))


def _covered(spans: Sequence[Span], edges: Array) -> Array:
    """Return which stretches lie inside any span, shape (edges - 1,)."""
    starts, ends = np.sort(np.reshape(spans, (-1, 2)), axis=0).T
    return np.searchsorted(starts, edges[:-1], side="right") > np.searchsorted(ends, edges[:-1], side="right")
