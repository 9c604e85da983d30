"""Speaker turns, and their conversion to and from frames."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from twowire.types import Array

FRAMES_PER_SECOND = 100
PAUSE_FRAMES = 30  # a shorter pause does not end a turn, as in NIST's transcripts
NO_VOICE, ONE_VOICE, OVERLAP = range(3)


class Turn(NamedTuple):
    """One speaker talking from `start` to `end`, in seconds."""

    start: float
    end: float
    speaker: str


def to_masks(turns: Iterable[Turn], num_frames: int) -> dict[str, Array]:
    """Return each speaker's frames as a boolean (num_frames,) mask, in order of first appearance."""
    masks: dict[str, Array] = {}
    for start, end, speaker in sorted(turns):
        if speaker not in masks:
            masks[speaker] = np.zeros(num_frames, dtype=bool)
        masks[speaker][round(start * FRAMES_PER_SECOND) : round(end * FRAMES_PER_SECOND)] = True
    return masks


def runs(mask: Array) -> Array:
    """Return the (start, stop) frames of each run of true values, shape (runs, 2)."""
    return np.flatnonzero(np.diff(mask.astype(bool), prepend=False, append=False)).reshape(-1, 2)


def bridge(mask: Array, shortest: int) -> Array:
    """Return the mask with every gap between two runs filled that is under `shortest` long."""
    filled, spans = mask.copy(), runs(mask)
    for stop, start in zip(spans[:-1, 1], spans[1:, 0], strict=True):
        filled[stop:start] = start - stop < shortest
    return filled


def from_mask(mask: Array, speaker: str) -> list[Turn]:
    """Return a turn for each run of true frames."""
    return [Turn(start, end, speaker) for start, end in (runs(mask) / FRAMES_PER_SECOND).tolist()]


def to_turns(masks: Iterable[Array]) -> list[Turn]:
    """Return the turns in each speaker's mask (T,). Speakers are named "1", "2", ... as they first appear."""
    ordered = enumerate(sorted(filter(np.any, masks), key=np.argmax), 1)
    return sorted(turn for number, mask in ordered for turn in from_mask(mask, str(number)))


def count_voices(turns: Iterable[Turn], num_frames: int) -> Array:
    """Return whether each frame has NO_VOICE, ONE_VOICE or OVERLAP, (T,) uint8."""
    return np.minimum(sum(to_masks(turns, num_frames).values(), np.zeros(num_frames)), OVERLAP).astype(np.uint8)


def region_mask(regions: Array, num_frames: int) -> Array:
    """Return which frames lie in any of the regions (n, 2), given in seconds: (num_frames,) bool."""
    mask = np.zeros(num_frames, dtype=bool)
    for start, stop in np.rint(np.minimum(regions, num_frames / FRAMES_PER_SECOND) * FRAMES_PER_SECOND).astype(int):
        mask[start:stop] = True
    return mask
