"""The role of each side of a call: the caller, one of the staff, or a machine (eq. 10).

A call has at most one caller and one agent. Any other side is an *extra*: a second agent, a machine's prompt, or more
of the same people. Every way to cast the sides is weighed, by their voices and by what is known without listening.
"""

import math
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.model import ENOUGH_VOICES, Collection, VoiceSums
from twowire.enrollment.sides import Block, Side
from twowire.types import Array

# Prior chances.
UNHEARD_SHARE = 1 / 3  # that a call's agent does not sound as any known agent does
WRONG_NAME = 0.02  # that the call log names one agent, and another speaks
OFF_DUTY = 0.005  # that a caller is a given agent
# Prior odds.
NO_AGENT, NO_CALLER, NO_CALLER_YET = 0.1, 0.025, 0.5  # that a call has none; the last is for a live call
EXTRA, EXTRA_PRELUDE = 0.1, 2.0  # that a side is an extra

UNLIKELY = 0.1  # where a side must be taken or left, a role with less probability is ruled out
SUREST = 30.0  # log odds
NOBODY = -1

Staff = Mapping[str, Sequence[Sequence[Side]]]
"""By name, the sides of each voice of an agent or a machine. An agent who has changed headsets may have several."""


class Clues(NamedTuple):
    """What is known of T calls without listening: the `names` of their agents, and two things about their N sides.

    `as_agent` (N,) is the log of a side's prior weight as its call's agent, and infinite if that is certain. A side
    that `is_prelude` (N,) has finished before two others begin, as a machine's prompt does.
    """

    names: Sequence[Sequence[str]]
    as_agent: Array
    is_prelude: Array

    @classmethod
    def none(cls, calls: Block) -> "Clues":
        return cls([()] * len(calls.sizes), np.zeros(len(calls.seconds)), np.zeros(len(calls.seconds), bool))


class Roles(NamedTuple):
    """The probabilities (N,) that each side is its call's `caller`, and that it has a `new` voice: none of the staff's.

    An agent may ring as a caller. `staff` is the probability of being one of them or a machine, in any role. `agent`
    (N,) numbers the known voice, or is NOBODY.
    """

    caller: Array
    new: Array
    staff: Array
    agent: Array

    @property
    def is_staff(self) -> Array:
        return (self.new < 1 / 2) | (self.staff > 1 - UNLIKELY)


class Agents:
    """The voices of the staff, prepared for scoring with an archive's model. There may be none.

    Those who are `logged` have the name that the call log uses, so another name in the log speaks against them.
    """

    def __init__(self, model: Collection, voices: Staff, logged: Container[str] = ()) -> None:
        self.names, self._voices_in_all = list(voices), max(model.voices, ENOUGH_VOICES)
        self._model, self._numbers = model, {name: number for number, name in enumerate(voices)}
        self._is_logged, self._shares = np.array([name in logged for name in voices] or [False]), np.zeros(1)
        if voices:
            block = Block.of(voice for own in voices.values() for voice in own).with_precision(np.float32)
            self._voices = model.describe(block).joined(block.sizes)
            self._owners = np.repeat(np.arange(len(voices)), [*map(len, voices.values())])
            heard = self.among(model.sampled)
            self._shares = np.bincount(heard[heard != NOBODY], None, len(voices)) / len(model.sample.sizes)

    def roles(self, sides: VoiceSums, sizes: Array, clues: Clues, is_live: Array | bool = False) -> Roles:
        """Infer the roles in calls that have `sizes` (T,) sides each. A side `is_live` (N,) if its call is not over.

        A side's likelihood in each role has two parts: for a new voice, and for a known one.
        """
        calls = np.repeat(np.arange(len(sizes)), sizes)
        named = np.array([self._first_known(names) for names in clues.names])[calls]
        has_name = np.array([any(names) for names in clues.names])[calls]
        closest, as_closest, as_named = self._compare(sides, named)
        as_staff = np.maximum(self._shares[closest], 1 / self._voices_in_all) * as_closest
        as_other_agent = as_staff * (closest != named) * np.where(has_name & self._is_logged[closest], WRONG_NAME, 1)

        # A voice that speaks alone, with no sign of an agent, is a caller's message.
        has_agent = has_name | (sizes[calls] > 1) | (clues.as_agent > 0) | is_live
        unheard = np.where(has_name, 1, max(1 - self._shares.sum(), UNHEARD_SHARE)) * has_agent
        new_agent = np.where(named == NOBODY, unheard, UNHEARD_SHARE)
        as_agent = new_agent + (1 - UNHEARD_SHARE) * as_named + as_other_agent
        as_caller, as_extra = 1 + OFF_DUTY * as_closest, 1 + as_staff
        extra = as_extra * np.where(clues.is_prelude, EXTRA_PRELUDE, EXTRA)
        weights = as_agent * np.exp(np.minimum(clues.as_agent, SUREST)) / extra, as_caller / extra
        agent, caller = _cast(calls, *weights, np.where(is_live, NO_CALLER_YET, NO_CALLER))

        new_extra = np.maximum(1 - agent - caller, 0) / as_extra
        new = agent * new_agent / np.maximum(as_agent, 1e-300) + caller / as_caller + new_extra
        new = np.where(np.isinf(clues.as_agent), math.exp(-SUREST), new)
        is_named = (named != NOBODY) & (as_named > as_other_agent) & (agent > 1 / 2)
        known = np.where(as_closest > 1, closest, NOBODY)
        staff = 1 - caller / as_caller - new_extra * ~clues.is_prelude
        return Roles(caller, new, staff, np.where(is_named, named, np.where(new < 1 / 2, known, NOBODY)))

    def among(self, voices: VoiceSums) -> Array:
        """Return which agent (V,) each of some voices is, as linking would judge it, or NOBODY."""
        if not self.names:
            return np.full(len(voices.sides), NOBODY)
        closest, ratios = self._closest(voices, voices.vectors @ self._voices.vectors.T)
        return np.where(ratios > self._voices_in_all, closest, NOBODY)

    def _first_known(self, names: Sequence[str]) -> int:
        return next((self._numbers[name] for name in names if name in self._numbers), NOBODY)

    def _compare(self, sides: VoiceSums, named: Array) -> tuple[Array, Array, Array]:
        """Return each side's closest agent (N,), and its likelihood ratios (N,) as that one and as the `named` one."""
        if not self.names:
            return named, np.zeros(len(named)), np.zeros(len(named))
        products = sides.vectors @ self._voices.vectors.T
        _, as_named = self._closest(sides, products, named[:, None] != self._owners)
        return *self._closest(sides, products), as_named * (named != NOBODY)

    def _closest(self, sides: VoiceSums, products: Array, barred: Array | bool = False) -> tuple[Array, Array]:
        """Return the closest agent (N,) to each side, and its ratio (N,), leaving out the `barred` (N, V) voices."""
        stats = self._voices.stats
        voices = np.where(barred, -np.inf, products / np.sqrt(stats.squares)).argmax(axis=1)
        ratios = self._model.ratios(products[np.arange(len(voices)), voices], stats.take(voices), sides.stats)
        return self._owners[voices], np.exp(np.minimum(ratios, SUREST), dtype=np.float64)


def _cast(calls: Array, agent: Array, caller: Array, no_caller: Array) -> tuple[Array, Array]:
    """Return the probabilities (N,) that sides are the agent, and the caller, of their `calls` (N,).

    A cast's weight is its `agent`'s times its `caller`'s. No side plays both, and at least one of them speaks.
    """
    other_agents, other_callers = (np.bincount(calls, each)[calls] - each for each in (agent, caller))
    as_agent, as_caller = agent * (no_caller + other_callers), caller * (NO_AGENT + other_agents)
    total = np.bincount(calls, as_agent + NO_AGENT * caller)[calls]
    return as_agent / total, as_caller / total
