"""Who spoke when: speech detection, 1 s segments, variational Bayes, then Viterbi resegmentation."""

from dataclasses import dataclass

import numpy as np

from twowire.diarization.activity import NO_VOICE, ONE_VOICE, OVERLAP, VoiceCounter, centre
from twowire.diarization.clustering import cluster
from twowire.diarization.frames import AlignedFrames
from twowire.diarization.resegmentation import resegment
from twowire.errors import InputError
from twowire.features.vad import tidy
from twowire.gmm.model import DiagGmm
from twowire.ivector.model import TotalVariability
from twowire.turns import FRAMES_PER_SECOND, Turn, from_mask, runs
from twowire.types import Array

SEGMENT_FRAMES = 100
STEP_FRAMES = 5  # of the resegmentation
FRAME_WEIGHT = 0.2  # a frame counts for this much of an independent observation
SPEAKER_LIMIT = 20


@dataclass(frozen=True)
class Diarizer:
    counter: VoiceCounter
    ubm: DiagGmm
    model: TotalVariability

    def diarize(self, mfcc: Array, num_speakers: int | None = None, regions: Array | None = None) -> list[Turn]:
        """Return the turns in raw MFCCs (T, D), in time order. Turns overlap where people talk at once.

        Speakers are named "1", "2", ... as they first appear; they are counted unless `num_speakers` is given.
        With `regions` (T,) bool, only those frames are heard.
        """
        if num_speakers is not None and not 1 <= num_speakers <= SPEAKER_LIMIT:
            raise InputError(f"the number of speakers must lie between 1 and {SPEAKER_LIMIT}, not {num_speakers}")
        heard = np.arange(len(mfcc)) if regions is None else np.flatnonzero(regions)
        if len(heard) == 0:
            return []
        if mfcc.shape[1] < self.ubm.dim:
            raise InputError(f"the features have {mfcc.shape[1]} dimensions but the diarizer needs {self.ubm.dim}")
        mfcc = mfcc[:, : self.ubm.dim]  # a system may append cepstra for its own use
        voices = self.counter.log_posteriors(mfcc[heard])
        speech = tidy(voices[:, NO_VOICE] < np.log(0.5))
        if not speech.any():
            return []
        frames = AlignedFrames.align(self.ubm, self.model, centre(mfcc[heard], speech)[speech])
        spoken = heard[speech]
        phrases = np.flatnonzero(np.diff(spoken, prepend=-2, append=spoken[-1] + 2) > 1)
        active = _assign(frames, voices[speech, OVERLAP] - voices[speech, ONE_VOICE], phrases, num_speakers)
        masks = np.zeros((active.shape[1], len(mfcc)), dtype=bool)
        masks[:, spoken] = active.T
        ordered = sorted((mask for mask in masks if mask.any()), key=np.argmax)
        return sorted(turn for number, mask in enumerate(ordered, 1) for turn in from_mask(mask, str(number)))


def _assign(frames: AlignedFrames, overlap_odds: Array, phrases: Array, num_speakers: int | None) -> Array:
    """Return who speaks in each of T speech frames, (T, S) bool. `phrases` are the edges at which pauses were cut out."""
    alone = 1 / (1 + np.exp(np.minimum(overlap_odds, 10)))
    segments = _subdivide(phrases, SEGMENT_FRAMES)
    seconds = np.add.reduceat(alone, segments[:-1]) / FRAMES_PER_SECOND
    fit = cluster(frames.evidence(segments, FRAME_WEIGHT * alone), seconds, num_speakers)
    scores = np.column_stack([frames.scores(ivector) for ivector in fit.speakers.means])
    steps = _subdivide(phrases, STEP_FRAMES)
    return np.repeat(resegment(scores, overlap_odds, steps, np.isin(steps[:-1], phrases)), np.diff(steps), axis=0)


def _subdivide(edges: Array, length: int) -> Array:
    """Add edges so that the stretches between them fall into equal parts of about `length` frames."""
    parts = np.maximum(np.rint(np.diff(edges) / length), 1)
    return np.rint(np.interp(np.arange(parts.sum() + 1), np.cumsum([0, *parts]), edges)).astype(int)
