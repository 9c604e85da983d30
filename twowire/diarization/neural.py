"""The `Diarizer` of a neural system: segment in windows, embed each piece of speech once, and group the pieces."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from twowire.diarization.diarizer import check_count
from twowire.diarization.directions import count_speakers, groupings, leanings, may_be_two
from twowire.diarization.ivectors import IvectorDiarizer
from twowire.diarization.pieces import cut_pieces, spread, thin_out
from twowire.diarization.refinement import refine
from twowire.diarization.windows import Segmenter
from twowire.features.embedder import Embedder
from twowire.features.mfcc import mfcc_of_call
from twowire.features.resample import to_rate
from twowire.features.sound import Embedded, Sound
from twowire.features.vad import DECIBELS_PER_NEPER, tidy
from twowire.features.waveform import log_energy, splice, to_frames
from twowire.turns import FRAMES_PER_SECOND, PAUSE_FRAMES, Turn, bridge, region_mask, to_masks, to_turns
from twowire.types import Array

SILENCE_KEPT = FRAMES_PER_SECOND // 2  # on each side of a sound
SOUND_MARGIN = 5  # dB above the noise floor; low, because the network never sees what is skipped
PROBES = 3  # pieces that are slowed down


@dataclass(frozen=True)
class NeuralDiarizer:
    """It has no fixed threshold on cosines, since their scale changes with the model and the telephone line."""

    segmenter: Segmenter
    embedder: Embedder
    partner: IvectorDiarizer | None = None  # which refines its answer

    @property
    def rate(self) -> int:
        return self.segmenter.rate

    def diarize(
        self, sound: Sound, num_speakers: int | None = None, regions: Array | None = None, usual: int = 2
    ) -> list[Turn]:
        check_count(num_speakers)
        frames = to_frames(sound.at(self.rate), self.rate)
        levels = log_energy(frames) * DECIBELS_PER_NEPER
        audible = np.ones(len(frames), dtype=bool) if regions is None else region_mask(regions, len(frames))
        heard = np.flatnonzero(audible)
        if len(heard := heard[_near_sound(levels[heard])]) == 0:
            return []
        windows = self.segmenter.windows(frames, heard)
        pieces = thin_out(cut_pieces(windows, levels[heard]))
        rows = [heard[start:stop] for start, stop in pieces]
        active, chances = spread(windows, pieces, self._identify(sound, frames, rows, num_speakers, regions, usual))
        masks = np.zeros((active.shape[1], len(frames)), dtype=bool)
        masks[:, heard] = active.T
        masks = np.array([mask for mask in map(tidy, masks) if mask.any()])
        if self.partner and len(masks):
            mfcc = mfcc_of_call(sound.at(self.partner.rate), self.partner.rate, self.partner.options)
            kept = heard < len(mfcc)
            refined = refine(self.partner.models, mfcc[heard[kept]], masks[:, heard[kept]].T, chances[kept])
            masks[:, heard[kept]] = refined.T
        pauses = audible & ~masks.any(axis=0)
        return to_turns(mask | (bridge(mask, PAUSE_FRAMES) & pauses) for mask in masks)

    def _identify(
        self,
        sound: Sound,
        frames: Array,
        pieces: list[Array],
        num_speakers: int | None,
        regions: Array | None,
        usual: int,
    ) -> Array:
        """Return how clearly each piece, a list of rows of `frames`, is each speaker's, (N, S)."""
        if len(pieces) < 2 or num_speakers == 1:
            return np.ones((len(pieces), 1))
        sound.embedded = [Embedded(piece, self._embed(splice(frames, piece))) for piece in pieces]
        vectors = np.array([each.vector for each in sound.embedded], np.float64)
        seconds = np.array([len(piece) for piece in pieces]) / FRAMES_PER_SECOND
        if num_speakers:
            finer = islice(groupings(vectors, seconds), num_speakers)
            return leanings(vectors, seconds, list(finer)[-1])
        longest = np.argsort(-seconds, kind="stable")[:PROBES]
        stranger = float(np.mean([self._stranger_distance(splice(frames, pieces[n]), vectors[n]) for n in longest]))
        labels = count_speakers(vectors, seconds, stranger, usual)
        if self.partner and usual > 1 and not labels.any() and may_be_two(vectors, seconds, stranger):
            masks = to_masks(self.partner.diarize(sound, None, regions, usual), len(frames)).values()
            if len(masks) > 1:
                chosen = [np.argmax([mask[piece].sum() for mask in masks]) for piece in pieces]
                labels = np.unique(chosen, return_inverse=True)[1]
        return leanings(vectors, seconds, labels)

    def _stranger_distance(self, piece: Array, vector: Array) -> float:
        """Return how far another voice on this line would lie from a piece's vector.

        Recipes such as WeSpeaker's train a model to take a voice played a tenth slower for another person's.
        """
        return float(1 - vector @ self._embed(to_rate(piece, 9, 10)))

    def _embed(self, samples: Array) -> Array:
        return self.embedder.embed(to_rate(samples, self.rate, self.embedder.rate))


def _near_sound(levels: Array) -> Array:
    """Return which frames are worth segmenting, (T,) bool, from their levels in dB: all but long silences."""
    if len(levels) == 0:
        return np.zeros(0, dtype=bool)
    sound = levels > np.percentile(levels, 5) + SOUND_MARGIN
    return np.convolve(sound, np.ones(2 * SILENCE_KEPT + 1))[SILENCE_KEPT:-SILENCE_KEPT] > 0
