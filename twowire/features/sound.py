"""One channel of a call, shared by the diarizer and the extractors."""

from typing import NamedTuple

from twowire.features.resample import to_rate
from twowire.types import Array


class Embedded(NamedTuple):
    """The numbers (n,) of some 10 ms frames, and the unit vector (D,) that a network gave them."""

    frames: Array
    vector: Array


class Sound:
    """Samples (n,) on the 16-bit scale. It caches the features and embeddings that several models need."""

    def __init__(self, samples: Array, rate: int) -> None:
        self.samples, self.rate = samples, rate
        self.embedded: list[Embedded] = []
        self._by_rate = {rate: samples}

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> Array:
        if rate not in self._by_rate:
            self._by_rate[rate] = to_rate(self.samples, self.rate, rate)
        return self._by_rate[rate]
