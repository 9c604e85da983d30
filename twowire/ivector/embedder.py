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
class Embedder:
    """The front end, UBM and extractor that were trained together."""

    options: SpeakerFeatureOptions
    ubm: DiagGmm
    extractor: TotalVariability

    def embed(self, sides: Iterable[tuple[Array, Array]]) -> Iterator[Array]:
        """Yield an i-vector (R,) for each pair of raw MFCCs (T, K) and a mask (T,), reading one batch ahead."""
        stats = (baum_welch_stats(self.ubm, speaker_features(mfcc, mask, self.options)) for mfcc, mask in sides)
        while batch := list(islice(stats, BATCH_SIZE)):
            yield from self.extractor.extract(np.stack(batch))
