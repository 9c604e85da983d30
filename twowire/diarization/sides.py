"""The sides of a call: for each speaker, the frames that hold that voice and no other."""

from collections.abc import Iterable
from typing import NamedTuple

from twowire.turns import FRAMES_PER_SECOND, Turn, to_masks
from twowire.types import Array

MIN_SECONDS = 0.3


class SideFrames(NamedTuple):
    """One speaker's turns, and the boolean (frames,) mask from which the speaker's vector is taken."""

    turns: list[Turn]
    mask: Array

    @property
    def seconds(self) -> float:
        return float(self.mask.sum() / FRAMES_PER_SECOND)


def split_sides(turns: Iterable[Turn], speech: Array) -> list[SideFrames]:
    """Return the sides in order of first appearance, without overlapped speech. One that says too little is dropped."""
    turns = sorted(turns)
    masks = to_masks(turns, len(speech))
    alone = (sum(masks.values()) == 1) & speech.astype(bool)
    sides = [SideFrames([turn for turn in turns if turn.speaker == name], mask & alone) for name, mask in masks.items()]
    return [side for side in sides if side.seconds >= MIN_SECONDS]
