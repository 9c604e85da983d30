"""From one speaker's frames to that speaker's vector."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from twowire.features.speaker import SpeakerFeatureOptions, speaker_features
from twowire.gmm.model import DiagGmm
from twowire.gmm.stats import baum_welch_stats
from twowire.ivector.model import BATCH_SIZE, TotalVariability
from twowire.types import Array


@dataclass(frozen=True)
class Stream:
    """A front end, with the UBM and the extractor that were trained on it."""

    options: SpeakerFeatureOptions
    ubm: DiagGmm
    extractor: TotalVariability

    def stats(self, mfcc: Array, mask: Array) -> Array:
        return baum_welch_stats(self.ubm, speaker_features(mfcc, mask, self.options))


@dataclass(frozen=True)
class Embedder:
    """One or more streams. A vector is their i-vectors end to end, which leaves it to the back end to fuse them."""

    streams: tuple[Stream, ...]

    def embed(self, sides: Iterable[tuple[Array, Array]]) -> Iterator[Array]:
        """Yield a vector for each pair of raw cepstra (T, K) and a mask (T,) bool, reading one batch ahead."""
        stats = ([stream.stats(*side) for stream in self.streams] for side in sides)
        while batch := list(islice(stats, BATCH_SIZE)):
            by_stream = zip(self.streams, zip(*batch, strict=True), strict=True)
            yield from np.hstack([stream.extractor.extract(np.stack(own)) for stream, own in by_stream])
