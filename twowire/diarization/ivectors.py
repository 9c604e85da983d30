"""Who spoke when: speech detection, 1 s segments, variational Bayes, then resegmentation."""

from dataclasses import dataclass

import numpy as np

from twowire.diarization.activity import VoiceCounter, centre
from twowire.diarization.clustering import cluster
from twowire.diarization.diarizer import check_count
from twowire.diarization.frames import SEGMENT_FRAMES, AlignedFrames, subdivide
from twowire.diarization.resegmentation import relative_to_speakers, resegment
from twowire.diarization.variability import discount
from twowire.errors import InputError
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.features.vad import SHORTEST_SPEECH, drop_short
from twowire.gmm.model import DiagGmm
from twowire.ivector.model import TotalVariability
from twowire.turns import FRAMES_PER_SECOND, Turn, region_mask, to_turns
from twowire.types import Array

STEP_FRAMES = 5  # of the resegmentation
ONE_PARTY_ODDS = -8  # added to the log odds of overlap on a channel that carries one party


@dataclass(frozen=True)
class FrameDiarizer:
    """The trained parts. `within` (R,) is the diagonal W of `variability`, in the axes of `model`."""

    counter: VoiceCounter
    ubm: DiagGmm
    model: TotalVariability
    within: Array

    def diarize(
        self, mfcc: Array, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        """As `Diarizer.diarize`, from raw MFCCs (T, D)."""
        check_count(num_speakers)
        audible = np.ones(len(mfcc), dtype=bool) if regions is None else region_mask(regions, len(mfcc))
        heard = np.flatnonzero(audible)
        if len(heard) == 0:
            return []
        if mfcc.shape[1] < self.ubm.dim:
            raise InputError(f"the features have {mfcc.shape[1]} dimensions but the diarizer needs {self.ubm.dim}")
        cepstra = mfcc[heard, : self.ubm.dim]  # a system may append others for its own use
        speech, overlap_odds = self.counter.listen(cepstra)
        whole = np.zeros(len(mfcc), dtype=bool)
        whole[heard] = speech
        speech = drop_short(whole, SHORTEST_SPEECH)[heard]  # a word may have spilt over into the next region
        if not speech.any():
            return []
        overlap_odds += ONE_PARTY_ODDS * (usual == 1)
        spoken = heard[speech]
        phrases = np.flatnonzero(np.diff(spoken, prepend=-2, append=spoken[-1] + 2) > 1)
        active = self._assign(centre(cepstra, speech)[speech], overlap_odds[speech], phrases, num_speakers, usual)
        masks = np.zeros((active.shape[1], len(mfcc)), dtype=bool)
        masks[:, spoken] = active.T
        return to_turns(masks)

    def _assign(
        self, speech: Array, overlap_odds: Array, phrases: Array, num_speakers: int | None, usual: int
    ) -> Array:
        """Return who speaks in each frame of speech (T, D), as (T, S) bool. Pauses were cut out at `phrases`."""
        frames = AlignedFrames.align(self.ubm, self.model, speech)
        alone = 1 / (1 + np.exp(np.minimum(overlap_odds, 10)))
        edges = subdivide(phrases, SEGMENT_FRAMES)
        segments = frames.evidence(edges, alone)
        discount(segments, self.within)
        fit = cluster(segments, np.add.reduceat(alone, edges[:-1]) / FRAMES_PER_SECOND, num_speakers, usual)
        scores = np.column_stack([frames.scores(ivector) for ivector in fit.speakers.means])
        overlap_odds = relative_to_speakers(overlap_odds, fit.responsibilities.argmax(axis=1).repeat(np.diff(edges)))
        steps = subdivide(phrases, STEP_FRAMES)
        return np.repeat(resegment(scores, overlap_odds, steps, np.isin(steps[:-1], phrases)), np.diff(steps), axis=0)


@dataclass(frozen=True)
class IvectorDiarizer:
    """The `Diarizer` of a trained system: its models, and the features that they were trained on."""

    options: MfccOptions
    models: FrameDiarizer

    @property
    def rate(self) -> int:
        return self.options.rate

    def diarize(
        self, sound: Sound, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        return self.models.diarize(
            mfcc_of_call(sound.at(self.rate), self.rate, self.options), num_speakers, regions, usual
        )
