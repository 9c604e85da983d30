"""What enrolment and scoring know of a call: its sides."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from twowire.embedding.quality import Quality
from twowire.turns import Turn
from twowire.types import Array

SAME_VECTOR = 1e-3  # of its length; two recordings of one person differ hundreds of times as much


@dataclass(frozen=True, eq=False)
class Side:
    """One speaker of one recording: a raw vector (D,), the seconds of speech behind it, and when they were spoken.

    Calls that are known to be copies of each other give their sides one `original`. A side has a `channel` if its
    call's parties have one each.
    """

    name: str
    recording: str
    vector: Array
    seconds: float = np.inf
    turns: Sequence[Turn] = ()
    original: str = ""
    quality: Quality | None = None
    channel: int | None = None


def vectors_of(sides: Sequence[Side]) -> Array:
    """Return the raw vectors (N, D) of some sides."""
    return np.array([side.vector for side in sides])


class Block(NamedTuple):
    """T calls as arrays: each one's number of sides (T,), and for all N sides their raw `vectors` (N, D), their
    `seconds` (N,) of speech, and whether their audio `is_poor` (N,).
    """

    sizes: Array
    vectors: Array
    seconds: Array
    is_poor: Array

    @classmethod
    def of(cls, calls: Iterable[Sequence[Side]]) -> "Block":
        calls = list(calls)
        sides = [side for call in calls for side in call]
        is_poor = np.array([bool(side.quality and side.quality.is_poor()) for side in sides])
        return cls(np.array([*map(len, calls)]), vectors_of(sides), np.array([x.seconds for x in sides]), is_poor)

    @classmethod
    def join(cls, blocks: Iterable["Block"]) -> "Block":
        return cls(*map(np.concatenate, zip(*blocks, strict=True)))

    @property
    def has_partners(self) -> bool:
        """Whether most of the calls have more than one speaker."""
        return bool(np.mean(self.sizes > 1) > 0.5)

    @property
    def is_mostly_poor(self) -> bool:
        return bool(self.is_poor.mean() > 0.5)

    def with_precision(self, kind: type[np.floating]) -> "Block":
        return self._replace(vectors=self.vectors.astype(kind, copy=False))

    def sides_of(self, calls: Array) -> Array:
        """Return the rows of the sides of the calls that have these numbers (n,)."""
        return np.repeat((np.cumsum(self.sizes) - self.sizes)[calls], self.sizes[calls]) + places(self.sizes[calls])

    def take(self, calls: Array) -> "Block":
        """Return the calls that have these numbers (n,), in that order."""
        sides = self.sides_of(calls)
        return Block(self.sizes[calls], *(column[sides] for column in self[1:]))


def places(sizes: Array) -> Array:
    """Number the sides of each call from 0, one call after another."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


@dataclass(frozen=True)
class Call:
    """A recording reduced to its speakers. `system` identifies the models that did it.

    `note` tells of a fault in the file. `recorded` has the stretches of seconds that were left out as recordings.
    """

    name: str
    seconds: float
    sides: list[Side]
    system: str = ""
    note: str = ""
    recorded: Sequence[tuple[float, float]] = ()

    def renamed(self, name: str, recording: str = "") -> Self:
        """Return the same call, with sides named <name>-1, <name>-2, ... whose turns lie in `recording`."""
        sides = [replace(side, name=f"{name}-{n}", recording=recording or name) for n, side in enumerate(self.sides, 1)]
        return replace(self, name=name, sides=sides)

    def as_copy_of(self, original: str) -> Self:
        return replace(self, sides=[replace(side, original=original) for side in self.sides])


def find_copies(calls: Mapping[str, Sequence[Side]]) -> dict[str, str]:
    """Return each call that is a copy of a longer or an earlier one, with that one's name."""
    originals: list[str] = []
    copies = {}
    for name in sorted(calls, key=lambda name: -sum(side.seconds for side in calls[name])):
        if (twin := next((other for other in originals if _same(calls[name], calls[other])), None)) is None:
            originals.append(name)
        else:
            copies[name] = twin
    return copies


def _same(one: Sequence[Side], other: Sequence[Side]) -> bool:
    if one[0].original and one[0].original == other[0].original:
        return True
    ours, theirs = vectors_of(one), vectors_of(other)
    return ours.shape == theirs.shape and bool(np.linalg.norm(ours - theirs) < SAME_VECTOR * np.linalg.norm(ours))
