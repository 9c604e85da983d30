"""Whether the caller of a call is the usual voice of its account (eq. 11)."""

from typing import NamedTuple

import numpy as np

from twowire.collection.decisions import judge_callers
from twowire.collection.linking import link
from twowire.collection.model import Collection, Voices
from twowire.collection.scoring import flaws_of
from twowire.enrollment.sides import Block, places
from twowire.types import Array

MOST_CALLS = 12  # of an account, that are judged together

VERDICT = np.dtype(
    [("answer", "i1"), ("probability", "f8"), ("score", "f8"), ("side", "i1"), ("usual", "i8"), ("usual_side", "i1")]
)
"""A call's place in `ACCOUNT_ANSWERS`, and the log-likelihood ratio of its `side` against the usual voice. That voice
can be heard in the side `usual_side` of another call, `usual`. With nothing to compare, that is -1 and the numbers NaN.
"""


class Callers(NamedTuple):
    """The N sides of some calls that are not agents': each one's call (N,), and its place (N,) in that call.

    `flaws` (T,) say why the voice of a call's caller may be hard to recognise.
    """

    sides: Voices
    calls: Array
    places: Array
    flaws: Array

    @classmethod
    def of(cls, calls: Block, sides: Voices, is_agent: Array) -> "Callers":
        """If a call seems to have only agents, its caller is mixed in with them, or says nothing."""
        numbers = np.repeat(np.arange(len(calls.sizes)), calls.sizes)
        is_mixed = np.bincount(numbers, ~is_agent) == 0
        kept = np.flatnonzero(~is_agent | is_mixed[numbers])
        heard = Block(np.bincount(numbers[kept]), calls.vectors, (calls.seconds * ~is_agent)[kept], calls.is_poor[kept])
        return cls(sides.take(kept), numbers[kept], places(calls.sizes)[kept], flaws_of(heard))


class UsualVoices:
    """The usual voice of each account, given the account (T,) of some calls that are in order of account and of time.

    An account's callers are linked into voices. The usual one has the most calls or, of equals, rang first. So an
    impostor's call is a voice of its own, and does not spoil the holder's. Voices that are in the very same calls
    cannot be told apart, and are all usual.
    """

    def __init__(self, model: Collection, callers: Callers, accounts: Array) -> None:
        self._model, self._callers, calls = model, callers, callers.calls
        self._voices, of_side = callers.sides.take(np.arange(len(calls))), accounts[calls]
        pairs = _same(of_side, of_side)
        self._labels = link(
            model, self._voices, calls, one_in=1, pairs=pairs[:, calls[pairs[0]] < calls[pairs[1]]]
        ).labels
        names, firsts = np.unique(self._labels, return_index=True)
        ranks = self._voices.sides[names].astype(int) * len(accounts) - calls[firsts]
        best = np.zeros(accounts.max() + 1)
        np.maximum.at(best, of_side[names], ranks)
        self._usual = names[ranks == best[of_side[names]]]
        self._accounts, self._of_calls = of_side[self._usual], accounts

    def judge_own(self) -> Array:
        """Return a VERDICT (T,) for each of the calls that the voices came from. None is compared with itself."""
        return self._judge(self._callers, self._of_calls, self._labels, self._callers.calls)

    def judge(self, callers: Callers, accounts: Array, discount: float = 0) -> Array:
        """Return a VERDICT for each of some other calls. A `discount` brings each score that much nearer to 0."""
        nowhere = np.full(len(callers.calls), -1)
        return self._judge(callers, accounts, nowhere, nowhere, discount)

    def _judge(self, callers: Callers, accounts: Array, labels: Array, own_calls: Array, discount: float = 0) -> Array:
        sides, voices = _same(accounts[callers.calls], self._accounts)
        voices = self._usual[voices]
        examples = self._examples(voices, own_calls[sides])
        sides, voices, examples = (each[examples >= 0] for each in (sides, voices, examples))
        own, whole = callers.sides.ends.take(sides), self._voices.ends.take(voices)
        products = np.vecdot(callers.sides.vectors[sides], self._voices.vectors[voices])
        is_member = labels[sides] == voices
        ratios = self._model.ratios(products, whole, own).astype(np.float64)
        member = own.take(is_member)
        ratios[is_member] = self._model.ratios(*whole.take(is_member).without(member, products[is_member]), member)

        verdicts = np.array([(0, np.nan, np.nan, 0, -1, 0)] * len(accounts), VERDICT)
        calls, starts, counts = np.unique(callers.calls[sides], return_index=True, return_counts=True)
        best = np.lexsort((-ratios, callers.calls[sides]))[starts]
        scores = np.logaddexp.reduceat(ratios, starts) - np.log(counts)
        verdicts["score"][calls] = scores - np.clip(scores, -discount, discount)
        verdicts["side"][calls] = callers.places[sides[best]]
        verdicts["usual"][calls] = self._callers.calls[examples[best]]
        verdicts["usual_side"][calls] = self._callers.places[examples[best]]
        is_lone = self._voices.sides[voices[best]] - is_member[best] == 1
        flaws = callers.flaws.copy()
        flaws[calls] = np.maximum(flaws[calls], is_lone * self._callers.flaws[verdicts["usual"][calls]])
        verdicts["probability"], verdicts["answer"] = judge_callers(
            verdicts["score"], flaws, self._model.has_few_voices
        )
        return verdicts

    def _examples(self, voices: Array, barred_calls: Array) -> Array:
        """Return the most reliable side (n,) of some voices (n,) that is not in a given call (n,), or else -1."""
        order = np.lexsort((-self._callers.sides.reliability, self._labels))
        at = np.searchsorted(self._labels[order], voices)
        at += self._callers.calls[order[at]] == barred_calls
        sides = order.take(at, mode="clip")
        return np.where((at < len(order)) & (self._labels[sides] == voices), sides, -1)


def _same(first: Array, second: Array) -> Array:
    """Return every pair of indices (2, n) at which two sorted arrays have equal values."""
    starts, stops = np.searchsorted(second, first), np.searchsorted(second, first, "right")
    return np.stack(
        [np.arange(len(first)).repeat(stops - starts), starts.repeat(stops - starts) + places(stops - starts)]
    )
