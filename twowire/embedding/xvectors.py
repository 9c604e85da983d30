"""The `Extractor` of a neural system: x-vectors from a pretrained network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.embedding.extractor import Speech
from twowire.embedding.masks import find_sides, lone_side
from twowire.features.embedder import Embedder, unit
from twowire.features.resample import to_rate
from twowire.features.vad import detect_speech
from twowire.features.waveform import log_energy, splice, to_frames
from twowire.turns import FRAMES_PER_SECOND, Turn
from twowire.types import Array

CHUNK_FRAMES = 10 * FRAMES_PER_SECOND  # the most that the network hears at once, which bounds the memory
MAX_CHUNKS = 6  # of a side, spread evenly over it, which bounds the time
TELEPHONE_RATE = 8000


@dataclass(frozen=True)
class NeuralExtractor:
    """A side's vector is the mean direction of its chunks' vectors, at unit length."""

    embedder: Embedder
    batch_size: int = 1
    memory: int = 1 << 29

    @property
    def rate(self) -> int:
        return self.embedder.rate

    def listen(self, samples: Array, rate: int, turns: Sequence[Turn] | None) -> list[Speech]:
        frames = to_frames(samples, rate, self.rate)
        energy = log_energy(frames)[:, None]
        sides = lone_side(detect_speech(energy)) if turns is None else find_sides(turns, energy)
        return [Speech(side.turns, side.seconds, self._vector(frames, side.mask)) for side in sides]

    def embed(self, sides: Sequence[Speech]) -> Array:
        return np.array([side.summary for side in sides], np.float32)

    def _vector(self, frames: Array, mask: Array) -> Array:
        return unit(np.mean([self._embed(splice(frames, rows)) for rows in chunks(np.flatnonzero(mask))], axis=0))

    def _embed(self, samples: Array) -> Array:
        """Wideband speech is heard twice, as it is and as a telephone would carry it, so that it matches both kinds."""
        vector = self.embedder.embed(samples)
        if not _is_wideband(samples, self.rate):
            return vector
        narrowed = to_rate(to_rate(samples, self.rate, TELEPHONE_RATE), TELEPHONE_RATE, self.rate)
        return (vector + self.embedder.embed(narrowed)) / 2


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
