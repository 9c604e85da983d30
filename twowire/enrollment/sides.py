"""What enrolment and scoring know of a call: its sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from twowire.turns import Turn
from twowire.types import Array

SAME_VECTOR = 1e-3  # of its length; two recordings of one person differ hundreds of times as much


@dataclass(frozen=True, eq=False)
class Side:
    """One speaker of one recording: a raw vector (D,), the seconds of speech behind it, and when they were spoken."""

    name: str
    recording: str
    vector: Array
    seconds: float = np.inf
    turns: Sequence[Turn] = ()


def vectors_of(sides: Sequence[Side]) -> Array:
    """Return the raw vectors (N, D) of some sides."""
    return np.array([side.vector for side in sides])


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

    def renamed(self, name: str, recording: str = "") -> "Call":
        """Return the same call, with sides named <name>-1, <name>-2, ... whose turns lie in `recording`."""
        sides = [replace(side, name=f"{name}-{n}", recording=recording or name) for n, side in enumerate(self.sides, 1)]
        return replace(self, name=name, sides=sides)


def find_copies(calls: Mapping[str, Sequence[Side]]) -> dict[str, str]:
    """Return each call whose sides are, to within rounding, those of an earlier one, with that one's name."""
    originals: dict[str, Array] = {}
    copies = {}
    for name, sides in calls.items():
        own = vectors_of(sides)
        near = SAME_VECTOR * np.linalg.norm(own)
        twins = (n for n, other in originals.items() if other.shape == own.shape and np.linalg.norm(other - own) < near)
        if (twin := next(twins, None)) is None:
            originals[name] = own
        else:
            copies[name] = twin
    return copies
