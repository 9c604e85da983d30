"""The diarizer of section 2 of the summed-channel paper, with nothing of ours added.

Speech is found by its energy and cut into seconds. Variational Bayes shares those among the speakers, and Viterbi
resegmentation moves the boundaries. It neither counts speakers nor finds overlap.
"""

from dataclasses import dataclass

import numpy as np

from twowire.diarization.diarizer import check_count
from twowire.diarization.frames import FRAME_WEIGHT, SEGMENT_FRAMES, AlignedFrames, subdivide
from twowire.diarization.resegmentation import viterbi
from twowire.diarization.variational import Evidence, converge, infer_speakers
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.features.vad import detect_speech
from twowire.gmm.model import DiagGmm
from twowire.ivector.model import TotalVariability
from twowire.turns import Turn, region_mask, to_turns
from twowire.types import Array

# The paper gives none of these.
STATS_SCALE = 0.2  # neighbouring frames are far from independent
CHANGE_COST, PAUSE_COST = 6.0, 1.0  # for a change of speaker within running speech, and across a pause


@dataclass(frozen=True)
class PaperDiarizer:
    """Its cepstra are not normalised, because the difference between two lines helps to tell the speakers apart."""

    options: MfccOptions
    ubm: DiagGmm
    model: TotalVariability

    @property
    def rate(self) -> int:
        return self.options.rate

    def diarize(
        self, sound: Sound, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        """As `Diarizer.diarize`, but the `usual` number of people speak unless `num_speakers` is given."""
        check_count(num_speakers)
        mfcc = mfcc_of_call(sound.at(self.rate), self.rate, self.options)
        heard = np.arange(len(mfcc)) if regions is None else np.flatnonzero(region_mask(regions, len(mfcc)))
        spoken = heard[detect_speech(mfcc[heard])]
        if not len(spoken):
            return []
        phrases = np.flatnonzero(np.diff(spoken, prepend=-2, append=spoken[-1] + 2) > 1)
        speakers = np.full(len(mfcc), -1)
        speakers[spoken] = self._assign(mfcc[spoken], phrases, num_speakers or usual)
        return to_turns(speakers == own for own in np.unique(speakers[spoken]))

    def _assign(self, speech: Array, phrases: Array, num_speakers: int) -> Array:
        """Return the speaker (T,) of each frame of speech (T, D). Pauses were cut out at `phrases`."""
        frames = AlignedFrames.align(self.ubm, self.model, speech)
        weights = np.full(len(speech), STATS_SCALE / FRAME_WEIGHT, np.float32)
        segments = frames.evidence(subdivide(phrases, SEGMENT_FRAMES), weights)
        fit = converge(segments, _first_guess(segments, num_speakers))
        assigned = np.eye(num_speakers)[fit.responsibilities.argmax(axis=1)]
        ivectors = infer_speakers(segments.pool(assigned[:, assigned.any(axis=0)])).means
        scores = STATS_SCALE * np.column_stack([frames.scores(ivector) for ivector in ivectors])
        costs = np.where(np.isin(np.arange(len(speech)), phrases), PAUSE_COST, CHANGE_COST)
        return viterbi(scores, 1 - np.eye(len(ivectors)), costs)


def _first_guess(segments: Evidence, num_speakers: int) -> Array:
    """Return responsibilities (M, S) that share the segments equally along the main axis of their i-vectors."""
    ivectors = infer_speakers(segments).means
    positions = np.linalg.svd(ivectors - ivectors.mean(axis=0), full_matrices=False).U[:, 0]
    return np.eye(num_speakers)[positions.argsort().argsort() * num_speakers // len(positions)]
