"""What enrolment and scoring know of a call: its sides."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twowire.turns import Turn
from twowire.types import Array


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
