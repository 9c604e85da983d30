"""The voices that recur in an archive, with the agents' set apart from the callers'."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.agents import NOBODY, Agents, Found
from twowire.collection.decisions import YES_ODDS
from twowire.collection.linking import link
from twowire.collection.model import Collection, Voices
from twowire.types import Array

AGENT_SHARE = 1 / 3  # a voice is an agent's if at least this share of its sides are


class Recurring(NamedTuple):
    """The numbers of a voice's `sides` and the `scores` at which they joined it; and whose it is, if that is known.

    `person` is a place among the listed people.
    """

    sides: Array
    scores: Array
    is_agent: bool
    agent: str
    person: int


def find_recurring(
    model: Collection, sides: Voices, calls: Array, agents: Agents, found: Found, named: Sequence[str], listed: Agents
) -> list[Recurring]:
    """Link N sides, given the number (N,) of each one's call, what was `found` of the `agents`, and the agent whom each
    one's call has `named`. `sides` is overwritten.
    """
    labels, scores = link(model, sides, calls, YES_ODDS)
    order = np.argsort(labels, kind="stable")
    groups = [group for group in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(group) > 1]
    people = listed.among(sides.take([labels[group[0]] for group in groups]))
    is_agent, voices = found.is_agent, []
    stand_ins = _stand_ins(groups, calls, named, np.bincount(calls, is_agent) == 0)
    for number, (group, person) in enumerate(zip(groups, people.tolist(), strict=True)):
        if is_agent[group].mean() >= AGENT_SHARE:
            names = Counter(agents.names[each] for each in found.agent[group] if each != NOBODY)
            voices.append(Recurring(group, scores[group], True, max(names, key=names.__getitem__, default=""), person))
        elif number in stand_ins:
            voices.append(Recurring(group, scores[group], True, stand_ins[number], person))
        elif len(own := group[~is_agent[group]]) > 1:
            voices.append(Recurring(own, scores[own], False, "", person))
    return voices


def _stand_ins(groups: Sequence[Array], calls: Array, named: Sequence[str], lacks_agent: Array) -> dict[int, str]:
    """Return the groups that are an agent who was not recognised, with that agent's name.

    Most of such a group's calls name one agent, and have nobody else who could be that agent.
    """
    names, claims = {}, defaultdict(list)
    for number, group in enumerate(groups):
        votes = Counter(named[side] for side in group[lacks_agent[calls[group]]] if named[side])
        for name in (name for name, count in votes.items() if 2 * count > len(group)):
            names[number] = name
            for call in calls[group].tolist():
                claims[call].append(number)
    beaten = {x for own in claims.values() for x in own for y in own if x != y and len(groups[y]) >= len(groups[x])}
    return {number: name for number, name in names.items() if number not in beaten}
