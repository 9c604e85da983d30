"""What the diarization error rate hides: whether the speakers were counted right, and overlap was found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.turns import FRAMES_PER_SECOND, OVERLAP, Turn, count_voices


class VoiceErrors(NamedTuple):
    """One recording's surplus of speakers, and its frames of overlap: true, claimed, and both."""

    extra_speakers: int
    overlap: int
    claimed: int
    found: int


def voice_errors(reference: Sequence[Turn], output: Sequence[Turn]) -> VoiceErrors:
    num_frames = round(FRAMES_PER_SECOND * max((turn.end for turn in (*reference, *output)), default=0))
    true, claimed = (count_voices(turns, num_frames) == OVERLAP for turns in (reference, output))
    extra = len({turn.speaker for turn in output}) - len({turn.speaker for turn in reference})
    return VoiceErrors(extra, *(int(np.sum(frames)) for frames in (true, claimed, true & claimed)))
