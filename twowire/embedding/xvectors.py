"""The `Extractor` of a neural system: x-vectors from a pretrained network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.embedding.extractor import Speech
from twowire.embedding.masks import SideFrames, find_sides, lone_side
from twowire.features.embedder import Embedder, unit
from twowire.features.resample import TELEPHONE_RATE, to_rate
from twowire.features.sound import Embedded, Sound
from twowire.features.vad import detect_speech
from twowire.features.waveform import log_energy, splice, to_frames
from twowire.turns import FRAMES_PER_SECOND, Turn, to_masks
from twowire.types import Array

CHUNK_FRAMES = 3 * FRAMES_PER_SECOND  # as long as the diarizer's pieces, so that all vectors are alike
MAX_CHUNKS = 20  # of a side, spread evenly over it, which bounds the time
MOST_FRAMES = MAX_CHUNKS * CHUNK_FRAMES
OWN_SHARE = 0.9  # a piece that the diarizer embedded is reused if this share of it lies in the side's turns
# The vectors of brief pieces share a bias, whoever speaks. So those are joined into chunks and embedded again,
# unless the longer pieces are enough.
SHORTEST_REUSED, ENOUGH_REUSED = 2 * FRAMES_PER_SECOND, 20 * FRAMES_PER_SECOND


@dataclass(frozen=True)
class NeuralExtractor:
    """A side's vector is the mean direction of the vectors of its pieces, at unit length."""

    embedder: Embedder
    batch_size: int = 1
    memory: int = 1 << 29

    @property
    def rate(self) -> int:
        return self.embedder.rate

    def listen(self, sound: Sound, turns: Sequence[Turn] | None) -> list[Speech]:
        frames = to_frames(sound.at(self.rate), self.rate)
        energy = log_energy(frames)[:, None]
        sides = lone_side(detect_speech(energy)) if turns is None else find_sides(turns, energy)
        return [Speech(side.turns, side.seconds, self._vector(sound, frames, side)) for side in sides]

    def embed(self, sides: Sequence[Speech]) -> Array:
        return np.array([side.summary for side in sides], np.float32)

    def _vector(self, sound: Sound, frames: Array, side: SideFrames) -> Array:
        """Wideband speech is embedded twice, as it is and as a telephone would carry it, to match both kinds."""
        [own] = to_masks(side.turns, len(frames)).values()
        pieces = [x for x in sound.embedded if len(x.frames) >= SHORTEST_REUSED and own[x.frames].mean() >= OWN_SHARE]
        spoken = np.flatnonzero(side.mask)
        rest = np.setdiff1d(spoken, np.concatenate([spoken[:0], *(each.frames for each in pieces)]))
        if not pieces or (len(spoken) - len(rest) < ENOUGH_REUSED and len(rest) >= SHORTEST_REUSED):
            pieces += [Embedded(rows, self.embedder.embed(splice(frames, rows))) for rows in chunks(rest)]
        vector = _mean(pieces)
        if sound.rate > TELEPHONE_RATE and _is_wideband(splice(frames, spoken[:MOST_FRAMES]), self.rate):
            taken = [(rows, splice(frames, rows)) for rows in chunks(spoken)]
            vector = vector + _mean([Embedded(rows, self.embedder.embed(self._narrowed(x))) for rows, x in taken])
        return unit(vector)

    def _narrowed(self, samples: Array) -> Array:
        return to_rate(to_rate(samples, self.rate, TELEPHONE_RATE), TELEPHONE_RATE, self.rate)


def _mean(pieces: Sequence[Embedded]) -> Array:
    return unit(np.array([len(each.frames) for each in pieces], np.float32) @ [each.vector for each in pieces])


def _is_wideband(samples: Array, rate: int) -> bool:
    """Whether more lies above the telephone band than resampling leaves there."""
    size = 1 << (len(samples) - 1).bit_length()
    power = np.abs(np.fft.rfft(samples, size)) ** 2
    return bool(power[np.fft.rfftfreq(size, 1 / rate) > 0.55 * TELEPHONE_RATE].sum() > 1e-6 * power.sum())


def chunks(spoken: Array) -> list[Array]:
    """Cut frame numbers (n,) into equal chunks, and return at most MAX_CHUNKS of them."""
    pieces = np.array_split(spoken, math.ceil(len(spoken) / CHUNK_FRAMES))
    count = min(len(pieces), MAX_CHUNKS)
    return [pieces[(2 * index + 1) * len(pieces) // (2 * count)] for index in range(count)]
