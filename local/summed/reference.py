"""Reference turns for a summed call, taken from a two-channel recording of the same conversation.

NIST gives the two recordings unrelated names, so they are matched by their sound. Audio is at 8 kHz.
"""

from collections.abc import Sequence

import numpy as np

from twowire.evaluation.diarization import main_speaker
from twowire.features.vad import detect_loud, tidy
from twowire.turns import FRAMES_PER_SECOND, Turn, from_mask
from twowire.types import Array

RATE = 8000
SKETCH_RATE = 10  # points a second
SKETCH_POINTS = 1200
SAME_WAVEFORM = 0.9  # correlation; µ-law coding alone leaves over 0.99, and another call gives about 0
ECHO_LOSS = 18  # dB; a channel this far under the other, each measured from its own peaks, holds only echo


def sketch(samples: Array) -> Array:
    """Return the loudness contour of the first two minutes as a unit vector, (SKETCH_POINTS,), to search by."""
    contour = np.sqrt(_power(samples, RATE // SKETCH_RATE)[:SKETCH_POINTS])
    centred = np.pad(contour - contour.sum() / max(len(contour), 1), (0, SKETCH_POINTS - len(contour)))
    return centred / max(float(np.linalg.norm(centred)), 1e-9)


def is_same_call(summed: Array, other: Array) -> bool:
    """Say whether `other` holds the same waveform from the same moment on, for the whole of `summed` but a second."""
    first, second = (samples[: min(len(summed), len(other))].astype(float) for samples in (summed, other))
    similar = first @ second > SAME_WAVEFORM * np.linalg.norm(first) * np.linalg.norm(second)
    return bool(similar) and len(other) > len(summed) - RATE


def channel_turns(channels: Sequence[Array], speakers: Sequence[str]) -> list[Turn]:
    """Return the turns of the speakers on two (N,) channels, from the energy in each."""
    levels = [10 * np.log10(_power(samples, RATE // FRAMES_PER_SECOND) + 1e-3) for samples in channels]
    loud = [detect_loud(own) for own in levels]
    if all(mask.any() for mask in loud):
        first, second = (own - np.percentile(own[mask], 90) for own, mask in zip(levels, loud, strict=True))
        loud = [tidy(loud[0] & (first > second - ECHO_LOSS)), tidy(loud[1] & (second > first - ECHO_LOSS))]
    return sorted(turn for mask, speaker in zip(loud, speakers, strict=True) for turn in from_mask(mask, speaker))


def rename_speakers(turns: Sequence[Turn], named: Sequence[Turn]) -> list[Turn]:
    """Give each speaker of `turns` the name of whoever `named` has talking most at the same times."""
    names = {
        speaker: main_speaker(named, [turn for turn in turns if turn.speaker == speaker]) or speaker
        for speaker in {turn.speaker for turn in turns}
    }
    if len(set(names.values())) < len(names):  # renaming must never merge two speakers
        return list(turns)
    return [turn._replace(speaker=names[turn.speaker]) for turn in turns]


def _power(samples: Array, hop: int) -> Array:
    return samples[: len(samples) // hop * hop].reshape(-1, hop).var(axis=1)
