"""The voices that recur in an archive, with the agents' set apart from the callers'."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.batches import Batch
from twowire.collection.decisions import YES_ODDS
from twowire.collection.linking import link
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.neighbours import EXACT_UP_TO, pairs_near
from twowire.collection.roles import NOBODY, Agents
from twowire.enrollment.sides import places
from twowire.types import Array

FEW_NEW = 0.05  # of the sides; with more, linking them all is as fast
AGENT_SHARE = 1 / 3  # a voice is an agent's if at least this share of its sides are


class Recurring(NamedTuple):
    """A voice's n sides: the numbers of their `calls`, their `places` in them, and the `scores` at which they joined.

    The names of its `agent` and of its listed `person` are empty unless they are known.
    """

    calls: Array
    places: Array
    scores: Array
    is_agent: bool
    agent: str
    person: str


class _Sides(NamedTuple):
    """For N sides: their `calls`, `places` and `originals`, the agent whom the call has `named`, and their roles."""

    calls: Array
    places: Array
    originals: Array
    named: Array
    is_agent: Array
    agent: Array


def find_recurring(
    model: Collection, agents: Agents, listed: Agents, batches: Iterable[Batch], new: Array | None = None
) -> list[Recurring]:
    """Link the sides of some calls. A copy of a call in another coding is no second call.

    If a large archive has few `new` calls, only their sides are linked, with the earlier callers who sound like them.
    """
    if not (parts := [_describe(model, agents, batch) for batch in batches]):
        return []
    voices = VoiceSums(*map(np.concatenate, zip(*(own for own, _ in parts), strict=True)))
    sides = _Sides(*map(np.concatenate, zip(*(own for _, own in parts), strict=True)))
    parts.clear()
    calls, one_in = np.unique(sides.originals, return_inverse=True)[1], 0
    lacks_agent = np.bincount(calls, sides.is_agent) == 0
    if new is not None and len(calls) > EXACT_UP_TO and (is_new := np.isin(sides.calls, new)).mean() < FEW_NEW:
        one_in = int(np.sum(~sides.is_agent))
        near = _near_callers(model, voices, is_new, ~sides.is_agent, one_in)
        voices, sides, calls = voices.take(near), _Sides(*(column[near] for column in sides)), calls[near]
    labels, scores = link(model, voices, calls, YES_ODDS, one_in=one_in)
    order = np.argsort(labels, kind="stable")
    groups = [group for group in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(group) > 1]
    people = listed.among(voices.take([labels[group[0]] for group in groups]))
    stand_ins, found = _stand_ins(groups, calls, sides.named, lacks_agent), []
    for number, (group, person) in enumerate(zip(groups, people.tolist(), strict=True)):
        if sides.is_agent[group].mean() >= AGENT_SHARE:
            names = Counter(agents.names[each] for each in sides.agent[group] if each != NOBODY)
            whose = True, max(names, key=names.__getitem__, default="")
        elif number in stand_ins:
            whose = True, stand_ins[number]
        else:
            whose, group = (False, ""), group[~sides.is_agent[group]]
        if len(group) > 1:
            name = "" if person == NOBODY else listed.names[person]
            found.append(Recurring(sides.calls[group], sides.places[group], scores[group], *whose, name))
    return found


def _near_callers(model: Collection, voices: VoiceSums, is_new: Array, is_caller: Array, one_in: int) -> Array:
    """Return the numbers of the new sides, and of the callers' sides that a chain of likely pairs joins to them."""
    callers, reached = np.flatnonzero(is_caller), is_new.copy()
    own, latest = voices.take(callers), np.flatnonzero(is_new[callers])
    stats, followed = own.stats, is_new[callers]
    while len(latest):
        one, other = pairs_near(own.vectors, latest)
        ratios = model.ratios(np.vecdot(own.vectors[one], own.vectors[other]), stats.take(one), stats.take(other))
        # Joined sides can draw in one that is only half as likely, on a log scale, to be any one of them. A chain of
        # such faint pairs would reach everyone, so it goes on only from likely ones.
        latest = np.unique(other[(ratios > np.log(one_in)) & ~followed[other]])
        followed[latest], reached[callers[other[ratios > np.log(one_in) / 2]]] = True, True
    return np.flatnonzero(reached)


def _describe(model: Collection, agents: Agents, batch: Batch) -> tuple[VoiceSums, _Sides]:
    voices, sizes = model.describe(batch.block, batch.views), batch.block.sizes
    roles = agents.roles(voices, sizes, batch.clues)
    named = np.array([next(iter(names), "") for names in batch.clues.names], object)
    numbers, originals, named = (each.repeat(sizes) for each in (batch.numbers, batch.originals, named))
    return voices, _Sides(numbers, places(sizes), originals, named, roles.is_staff, roles.agent)


def _stand_ins(groups: Sequence[Array], calls: Array, named: Array, lacks_agent: Array) -> dict[int, str]:
    """Return the groups that are an agent who was not recognised, with that agent's name.

    Most of such a group's calls name one agent, and have nobody else who could be that agent. Of two groups in the same
    calls, the agent is the one in more of them or else, since a caller meets other agents too, in fewer others.
    """
    names, ranks, claims = {}, {}, defaultdict(list)
    for number, group in enumerate(groups):
        votes = Counter(named[side] for side in group[lacks_agent[calls[group]]] if named[side])
        for name, count in votes.most_common(1):
            if 2 * count > len(group):
                names[number], ranks[number] = name, (count, -len(group))
                for call in calls[group].tolist():
                    claims[call].append(number)
    beaten = {x for own in claims.values() for x in own for y in own if x != y and ranks[y] >= ranks[x]}
    return {number: name for number, name in names.items() if number not in beaten}
