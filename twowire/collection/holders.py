"""The usual voice of each account, and whether each of its calls has it (eq. 11)."""

import math

import numpy as np

from twowire.collection.decisions import NO, POOR, SHORT
from twowire.collection.linking import link, matching, pairs_within
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.roles import UNLIKELY
from twowire.collection.scale import Scale
from twowire.collection.scoring import SHORT_SECONDS
from twowire.collection.speakers import Speakers
from twowire.types import Array

SHARED_STAFF = 0.2  # prior chance that two calls have the same agent or machine
UNMATCHED_AGENT = 0.05  # that the agent of two calls does not sound the same in both
NO_NAME = ""

COMPARED = np.dtype([("score", "f8"), ("flaw", "i1"), ("speaker", "i8"), ("usual", "i8")])
"""The log-likelihood ratio that a call's caller has the usual voice, and why that could be missed. The call's `speaker`
is the one most like that voice, which the speaker `usual` of another call has. With nothing to compare, that is -1.
"""


class Holders:
    """The usual voices, given the account (C,) of some calls that are in order of account and of time.

    An account's possible callers are linked into voices. The usual one has the most calls that `vouch` (C,) or, of
    equals, rang first. So an impostor's call is a voice of its own, and does not spoil the holder's. Voices that are in
    the very same calls are all usual, as far as each may be the caller's.

    The `marks` (C,) are 1 where an analyst heard the holder, -1 where someone else, and otherwise 0.
    """

    def __init__(
        self, model: Collection, scale: Scale, speakers: Speakers, accounts: Array, vouch: Array, marks: Array
    ) -> None:
        self._model, self._scale, self._speakers, calls = model, scale, speakers, speakers.calls
        self._accounts, self._agents, is_possible = accounts[calls], speakers.agents[calls], speakers.caller > UNLIKELY
        pairs = pairs_within(speakers.voices, self._accounts, calls)
        voices = speakers.voices.take(np.arange(len(calls)))  # a copy, for `link` to overwrite
        self._labels = link(model, voices, calls, one_in=1, pairs=pairs[:, is_possible[pairs].all(axis=0)]).labels
        self._sizes = self._total(1)
        self._agent_of = np.where(self._total(self._agents != self._agents[self._labels]), NO_NAME, self._agents)
        self._has_equal = self._find_equals()

        # A voice that turns out to be the agent's leaves the caller's role to the others in its calls.
        is_possible &= self._log_odds(speakers.caller)[self._labels] > _logit(UNLIKELY)
        before, left = (np.bincount(calls, speakers.caller * kept) for kept in (1, is_possible))
        self._caller = np.where(is_possible, speakers.caller * (before / np.maximum(left, 1e-9))[calls], 0)
        self._counts, self._marks = is_possible & (vouch & (marks >= 0))[calls], marks[calls] * is_possible

    def compare(self) -> Array:
        """Return a COMPARED (C,) for each call. None is compared with itself."""
        calls, usual = self._speakers.calls, self._usual_voices()
        speakers, voices = matching(self._accounts, self._accounts[usual])
        voices = usual[voices]
        examples = self._examples(voices, calls[speakers])
        speakers, voices, examples = (each[examples >= 0] for each in (speakers, voices, examples))

        # The chances that a side is the caller and a voice the holder's. What is left over is no evidence either way.
        as_holder = 1 / (1 + np.exp(-np.minimum(self._log_odds(self._caller)[voices], 30)))
        weights = self._caller[speakers] * as_holder / np.maximum(np.bincount(speakers, as_holder)[speakers], 1)
        terms = np.minimum(weights * np.exp(self._ratios(speakers, voices)), np.exp(self._limits(speakers, voices)))
        own, starts = np.unique(calls[speakers], return_index=True)
        best = np.lexsort((-terms, calls[speakers]))[starts]
        rest = np.maximum(1 - np.add.reduceat(weights, starts), 0)

        found = np.array([(np.nan, NO, 0, -1)] * (calls[-1] + 1), COMPARED)
        found["score"][own] = np.log(np.add.reduceat(terms, starts) + rest + 1e-300)
        found["speaker"][own], found["usual"][own], flaws = speakers[best], examples[best], self._flaws()
        is_lone = self._total(self._counts)[voices[best]] - self._is_member(speakers, voices)[best] == 1
        found["flaw"][own] = np.maximum(flaws[own], is_lone * flaws[calls[examples[best]]])
        return found

    def _total(self, values: Array | int) -> Array:
        """Sum the speakers' values (S,) by voice. A voice's row is that of the speaker who names it."""
        return np.bincount(self._labels, np.broadcast_to(values, len(self._labels)), len(self._labels))

    def _find_equals(self) -> Array:
        """Return which voices (S,) meet another that is in at least as many calls."""
        one, other = self._labels[matching(self._speakers.calls, self._speakers.calls)]
        return np.bincount(one, (one != other) & (self._sizes[other] >= self._sizes[one]), len(self._labels)) > 0

    def _log_odds(self, caller: Array) -> Array:
        """Return the log odds (S,) that each voice is a caller's, given the probability (S,) that each speaker is."""
        is_one_agent = self._agent_of != NO_NAME
        return self._total(_logit(caller)) + _recurrence(self._sizes - 1, is_one_agent, self._has_equal)

    def _limits(self, speakers: Array, voices: Array) -> Array:
        """Return the log odds (n,) that speakers who have some voices are callers. No match is surer than that."""
        is_in, own = self._labels[speakers] == voices, _logit(self._caller)
        is_one_agent = (self._agent_of[voices] != NO_NAME) & (self._agent_of[voices] == self._agents[speakers])
        recurrence = _recurrence(self._sizes[voices] - is_in, is_one_agent, self._has_equal[voices] & is_in)
        return np.minimum(self._total(own)[voices] + own[speakers] * ~is_in + recurrence, 100)

    def _usual_voices(self) -> Array:
        """Return the labels of the usual voices, in order of account.

        A confirmed voice is usual too. Once an account has one, a voice that was only rejected is not.
        """
        is_confirmed, is_rejected = self._total(self._counts & (self._marks > 0)) > 0, self._total(self._marks < 0) > 0
        is_barred = is_rejected & ~is_confirmed & (np.bincount(self._accounts, is_confirmed) > 0)[self._accounts]
        counted = self._counts & ~is_barred[self._labels]
        voices, firsts, counts = np.unique(self._labels[counted], return_index=True, return_counts=True)
        ranks = counts * len(self._labels) - self._speakers.calls[counted][firsts]
        np.maximum.at(best := np.zeros(self._accounts[-1] + 1, int), self._accounts[voices], ranks)
        return voices[(ranks == best[self._accounts[voices]]) | is_confirmed[voices]]

    def _is_member(self, speakers: Array, voices: Array) -> Array:
        return (self._labels[speakers] == voices) & self._counts[speakers]

    def _ratios(self, speakers: Array, voices: Array) -> Array:
        """Return the log-likelihood ratios (n,) of some speakers against the rest of some voices."""
        own, order = self._speakers.voices, np.flatnonzero(self._counts)
        order = order[np.argsort(self._labels[order], kind="stable")]
        labels, sizes = np.unique(self._labels[order], return_counts=True)
        whole: VoiceSums = own.take(order).joined(sizes).take(np.searchsorted(labels, voices))
        products, tests = np.vecdot(own.vectors[speakers], whole.vectors), own.stats.take(speakers)
        is_member = self._is_member(speakers, voices)
        ratios = self._model.ratios(products, whole.stats, tests).astype(np.float64)
        members = tests.take(is_member)
        rest = whole.stats.take(is_member).without(members, products[is_member])
        ratios[is_member] = self._model.ratios(*rest, members)
        return self._scale(ratios)

    def _examples(self, voices: Array, barred_calls: Array) -> Array:
        """Return the most reliable speaker (n,) of some voices (n,) who is not in a given call (n,), or else -1."""
        order = np.lexsort((-self._speakers.voices.reliability, self._labels))
        order = order[self._counts[order]]
        at = np.searchsorted(self._labels[order], voices)
        at += self._speakers.calls[order[at]] == barred_calls
        return np.where((at < len(order)) & (self._labels[found := np.r_[order, 0][at]] == voices), found, -1)

    def _flaws(self) -> Array:
        """Return why the caller's voice may be hard to recognise in each call (C,)."""
        speakers, is_possible = self._speakers, self._caller > 0
        is_poor = np.bincount(speakers.calls, speakers.is_poor & is_possible) > 0
        is_long = np.bincount(speakers.calls, (speakers.seconds >= SHORT_SECONDS) & is_possible) > 0
        return np.where(is_poor, POOR, np.where(is_long, NO, SHORT))


def _recurrence(further_calls: Array, is_one_agent: Array, has_equal: Array) -> Array:
    """Return the log-likelihood ratio that a voice is a caller's, and not the staff's, from its being in further calls.

    Calls that the log gives to one agent are expected to share a voice. Only a second one is evidence of a caller.
    """
    if_one_agent = np.where(has_equal, -math.log(SHARED_STAFF), math.log(UNMATCHED_AGENT)) * (further_calls > 0)
    return np.where(is_one_agent, if_one_agent, -math.log(SHARED_STAFF) * further_calls)


def _logit(probabilities: Array | float) -> Array:
    return np.log(np.maximum(probabilities, 1e-9)) - np.log(np.maximum(1 - probabilities, 1e-9))
