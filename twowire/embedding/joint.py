"""The `Extractor` of a system that has several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.embedding.extractor import Extractor, Speech
from twowire.errors import InputError
from twowire.features.sound import Sound
from twowire.turns import Turn
from twowire.types import Array


@dataclass(frozen=True)
class JointExtractor:
    """A side's vector is those of all the `parts`, end to end. Its turns and seconds are as the first finds them."""

    parts: Sequence[Extractor]

    @property
    def rate(self) -> int:
        return max(part.rate for part in self.parts)

    @property
    def batch_size(self) -> int:
        return max(part.batch_size for part in self.parts)

    @property
    def memory(self) -> int:
        return sum(part.memory for part in self.parts)

    def listen(self, sound: Sound, turns: Sequence[Turn] | None) -> list[Speech]:
        heard = [{side.turns[0].speaker: side for side in part.listen(sound, turns)} for part in self.parts]
        if not (speakers := [name for name in heard[0] if all(name in own for own in heard)]):
            raise InputError("nobody speaks alone for long enough in it")
        return [heard[0][name]._replace(summary=[own[name] for own in heard]) for name in speakers]

    def embed(self, sides: Sequence[Speech]) -> Array:
        by_part = zip(self.parts, zip(*(side.summary for side in sides), strict=True), strict=True)
        return np.hstack([part.embed(own) for part, own in by_part])
