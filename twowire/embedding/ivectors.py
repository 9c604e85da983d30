"""The `Extractor` of a trained system: i-vectors from cepstra."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.embedding.extractor import Speech
from twowire.embedding.masks import find_sides, lone_side
from twowire.features.mfcc import MfccOptions, mfcc_of_call
from twowire.features.sound import Sound
from twowire.features.speaker import SpeakerFeatureOptions, speaker_features
from twowire.features.vad import detect_speech
from twowire.gmm.model import DiagGmm
from twowire.gmm.stats import baum_welch_stats
from twowire.ivector.memory import extraction_bytes
from twowire.ivector.model import TotalVariability
from twowire.turns import Turn
from twowire.types import Array


@dataclass(frozen=True)
class Stream:
    """A front end, with the UBM and the total-variability model that were trained on it."""

    options: SpeakerFeatureOptions
    ubm: DiagGmm
    model: TotalVariability

    def stats(self, mfcc: Array, mask: Array) -> Array:
        return baum_welch_stats(self.ubm, speaker_features(mfcc, mask, self.options))


@dataclass(frozen=True)
class IvectorExtractor:
    """One or more streams. A vector is their i-vectors end to end, which leaves it to the back end to fuse them."""

    options: MfccOptions
    streams: tuple[Stream, ...]

    @property
    def rate(self) -> int:
        return self.options.rate

    @property
    def batch_size(self) -> int:
        """A small model takes one call at a time.

        That is hardly slower, and rounding cannot then depend on other calls.
        """
        return max(stream.model.batch_size if stream.model.is_large else 1 for stream in self.streams)

    @property
    def memory(self) -> int:
        return sum(extraction_bytes(*stream.model.loadings.shape) for stream in self.streams)

    def listen(self, sound: Sound, turns: Sequence[Turn] | None) -> list[Speech]:
        mfcc = mfcc_of_call(sound.at(self.rate), self.rate, self.options)
        sides = lone_side(detect_speech(mfcc)) if turns is None else find_sides(turns, mfcc)
        return [Speech(side.turns, side.seconds, [s.stats(mfcc, side.mask) for s in self.streams]) for side in sides]

    def embed(self, sides: Sequence[Speech]) -> Array:
        by_stream = zip(self.streams, zip(*(side.summary for side in sides), strict=True), strict=True)
        return np.hstack([stream.model.extract(np.stack(stats)) for stream, stats in by_stream])
