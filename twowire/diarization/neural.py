"""The `Diarizer` of a neural system: segment in windows, embed each piece of speech once, and group the pieces."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from twowire.diarization.diarizer import check_count
from twowire.diarization.directions import count_speakers, groupings, leanings
from twowire.diarization.pieces import cut_pieces, spread
from twowire.diarization.windows import Segmenter
from twowire.features.embedder import Embedder
from twowire.features.resample import to_rate
from twowire.features.vad import DECIBELS_PER_NEPER, tidy
from twowire.features.waveform import log_energy, splice, to_frames
from twowire.turns import FRAMES_PER_SECOND, Turn, from_mask, region_mask
from twowire.types import Array

SILENCE_KEPT = FRAMES_PER_SECOND // 2  # on each side of a sound
SOUND_MARGIN = 5  # dB over the floor; less than speech detection asks, since what is skipped is never heard
PROBES = 3  # pieces that are slowed down


@dataclass(frozen=True)
class NeuralDiarizer:
    """It holds no threshold on the embeddings' scale, which changes with the model and with the line."""

    segmenter: Segmenter
    embedder: Embedder

    @property
    def rate(self) -> int:
        return self.segmenter.rate

    def diarize(
        self, samples: Array, rate: int, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        check_count(num_speakers)
        frames = to_frames(samples, rate, self.rate)
        levels = log_energy(frames) * DECIBELS_PER_NEPER
        heard = np.arange(len(frames)) if regions is None else np.flatnonzero(region_mask(regions, len(frames)))
        if len(heard := heard[_near_sound(levels[heard])]) == 0:
            return []
        windows = self.segmenter.windows(frames, heard)
        pieces = cut_pieces(windows, levels[heard])
        rows = [heard[start:stop] for start, stop in pieces]
        active = spread(windows, pieces, self._identify(frames, rows, num_speakers, usual))
        masks = np.zeros((active.shape[1], len(frames)), dtype=bool)
        masks[:, heard] = active.T
        ordered = sorted((mask for mask in map(tidy, masks) if mask.any()), key=np.argmax)
        return sorted(turn for number, mask in enumerate(ordered, 1) for turn in from_mask(mask, str(number)))

    def _identify(self, frames: Array, pieces: list[Array], num_speakers: int | None, usual: int) -> Array:
        """Return how clearly each piece, a list of rows of `frames`, is each speaker's, (N, S)."""
        if len(pieces) < 2 or num_speakers == 1:
            return np.ones((len(pieces), 1))
        vectors = np.array([self._embed(splice(frames, piece)) for piece in pieces], np.float64)
        seconds = np.array([len(piece) for piece in pieces]) / FRAMES_PER_SECOND
        if num_speakers:
            finer = islice(groupings(vectors, seconds), num_speakers)
            return leanings(vectors, seconds, list(finer)[-1])
        longest = np.argsort(-seconds, kind="stable")[:PROBES]
        distance = np.mean([self._stranger_distance(splice(frames, pieces[n]), vectors[n]) for n in longest])
        return leanings(vectors, seconds, count_speakers(vectors, seconds, float(distance), usual))

    def _stranger_distance(self, piece: Array, vector: Array) -> float:
        """Return how far another voice on this line would lie from a piece's vector.

        Recipes such as WeSpeaker's train a model to take a voice played a tenth slower for another person's.
        """
        return float(1 - vector @ self._embed(to_rate(piece, 9, 10)))

    def _embed(self, samples: Array) -> Array:
        return self.embedder.embed(to_rate(samples, self.rate, self.embedder.rate))


def _near_sound(levels: Array) -> Array:
    """Return which frames are worth segmenting, (T,) bool, from their levels in dB: all but long stretches of floor."""
    if len(levels) == 0:
        return np.zeros(0, dtype=bool)
    sound = levels > np.percentile(levels, 5) + SOUND_MARGIN
    return np.convolve(sound, np.ones(2 * SILENCE_KEPT + 1))[SILENCE_KEPT:-SILENCE_KEPT] > 0
