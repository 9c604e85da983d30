"""What tells a call's agent from its caller without listening: the call log, the channel, and who speaks first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.archive import Clues
from twowire.types import Array

LATER, FIRST, PRELUDE = range(3)  # a side's place in its call
SWAPPED = 0.02  # prior chance that a call has its agent on the other channel, as an outbound one may
FIRST_ODDS = 3.0  # that the agent speaks first, before the index has shown how often they do
MOST_FIRST_ODDS = 4.0  # so that this alone never settles a role


class AgentSigns(NamedTuple):
    """The `column` of the metadata that names agents, their own `channel`, and the odds that one speaks `first`.

    The `logged` agents are those whose voices were learnt under the names in that column.
    """

    column: str = ""
    channel: int | None = None
    first: float = FIRST_ODDS
    logged: Sequence[str] = ()

    def clues(self, names: Sequence[Sequence[str]], channels: Array, order: Array) -> Clues:
        """Take each side's channel (N,), or -1, and its place (N,) by `speaking_order`."""
        is_on_channel = channels == (np.nan if self.channel is None else self.channel)
        as_agent = is_on_channel * math.log((1 - SWAPPED) / SWAPPED) + (order == FIRST) * math.log(self.first)
        return Clues(names, as_agent, order == PRELUDE)


def speaking_order(starts: Sequence[str]) -> list[int]:
    """Return the place of each side of a call, given their start times. With one side, or no times, all are LATER."""
    times, places = [[*map(float, text.split())] for text in starts], [LATER] * len(starts)
    if len(times) > 1 and all(times):
        first, second, *others = sorted(range(len(times)), key=times.__getitem__)
        is_prelude = bool(others) and times[first][-1] < times[second][0]
        places[first], places[second] = (PRELUDE, FIRST) if is_prelude else (FIRST, LATER)
    return places


def odds_of_first(places: Sequence[int]) -> float:
    """Return the odds that an agent speaks first, given the places of some of the agents' sides."""
    odds = (places.count(FIRST) + FIRST_ODDS) / (places.count(LATER) + 1)
    return min(max(odds, 1 / MOST_FIRST_ODDS), MOST_FIRST_ODDS)
