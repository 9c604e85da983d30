"""The sides of a call: for each speaker, the frames that hold that voice and no other."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.features.vad import detect_speech
from twowire.turns import FRAMES_PER_SECOND, Turn, from_mask, to_masks
from twowire.types import Array

MIN_SECONDS = 0.3
MAX_OVERSHOOT = 1.0  # seconds; a turn that starts later than this after the end belongs to other audio


class SideFrames(NamedTuple):
    """One speaker's turns, and the boolean (frames,) mask from which the speaker's vector is taken."""

    turns: list[Turn]
    mask: Array

    @property
    def seconds(self) -> float:
        return float(self.mask.sum() / FRAMES_PER_SECOND)


def find_sides(turns: Sequence[Turn], mfcc: Array) -> list[SideFrames]:
    """Split a call's raw MFCCs (T, D) into sides, judging each speaker's speech by that speaker's own level.

    One threshold for the whole call would keep little of someone on a faint line.
    """
    masks = to_masks(turns, len(mfcc))
    voices = sum(masks.values())
    pauses = (voices == 0) & ~detect_speech(mfcc)
    speech = np.zeros(len(mfcc), dtype=bool)
    for mask in masks.values():
        heard = pauses | (mask & (voices == 1))
        speech[heard] = detect_speech(mfcc[heard, :1])
    return split_sides(turns, speech)


def split_sides(turns: Iterable[Turn], speech: Array) -> list[SideFrames]:
    """Return the sides in order of first appearance, without overlapped speech. One that says too little is dropped."""
    turns = sorted(turns)
    if not turns:
        raise InputError("it has no speaker turns")
    if turns[-1].start > (duration := len(speech) / FRAMES_PER_SECOND) + MAX_OVERSHOOT:
        raise InputError(f"a turn starts at {turns[-1].start:g} s, but the recording lasts {duration:g} s")
    masks = to_masks(turns, len(speech))
    alone = (sum(masks.values()) == 1) & speech.astype(bool)
    sides = [SideFrames([turn for turn in turns if turn.speaker == name], mask & alone) for name, mask in masks.items()]
    return _long_enough(sides)


def lone_side(speech: Array) -> list[SideFrames]:
    """Return the one side of a recording of one speaker."""
    return _long_enough([SideFrames(from_mask(speech, "1"), speech.astype(bool))])


def _long_enough(sides: list[SideFrames]) -> list[SideFrames]:
    if not (kept := [side for side in sides if side.seconds >= MIN_SECONDS]):
        raise InputError(f"nobody speaks alone for {MIN_SECONDS} s in it")
    return kept
