"""What every kind of extractor offers."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from twowire.features.sound import Sound
from twowire.turns import Turn
from twowire.types import Array


class Speech(NamedTuple):
    """One speaker's turns, the seconds of them that count, and what the extractor keeps of their sound."""

    turns: list[Turn]
    seconds: float
    summary: Any


class Extractor(Protocol):
    """`listen` reduces a call's audio, and `embed` then handles the sides of many calls in one large matrix product."""

    @property
    def rate(self) -> int:
        """The sample rate at which it listens."""

    @property
    def batch_size(self) -> int:
        """How many sides are worth gathering for `embed`."""

    @property
    def memory(self) -> int:
        """The bytes that a job needs, apart from its audio."""

    def listen(self, sound: Sound, turns: Sequence[Turn] | None) -> list[Speech]:
        """Return each speaker's speech, in order of appearance. With no `turns`, one person speaks.

        Overlap is left out, and so is a speaker who says too little. If that leaves nobody, it raises InputError.
        """

    def embed(self, sides: Sequence[Speech]) -> Array:
        """Return a vector for each side, (N, D) float32."""
