"""Whether the caller of a call is the usual voice of its account (eq. 11)."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.agents import Agents
from twowire.collection.batches import Batch
from twowire.collection.decisions import FIRST, judge_callers
from twowire.collection.linking import link
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.scoring import flaws_of
from twowire.enrollment.sides import Block, places
from twowire.types import Array

MOST_CALLS = 12  # of an account, that are judged together
CALLS_IN_A_PASS = 40_000  # whose vectors are held at once
_RUNS_AT_ONCE = 200

VERDICT = np.dtype(
    [("answer", "i1"), ("probability", "f8"), ("score", "f8"), ("side", "i1"), ("usual", "i8"), ("usual_side", "i1")]
)
"""A call's place in `ACCOUNT_ANSWERS`, and the log-likelihood ratio of its `side` against the usual voice. That voice
can be heard in the side `usual_side` of another call, `usual`. With nothing to compare, that is -1 and the numbers NaN.
"""
JUDGED = np.dtype([("account", "i8"), ("call", "i8"), *VERDICT.descr])
"""A verdict with the place of its account. Both `call` and `usual` are the numbers that batches give calls."""

Run = tuple[int, Sequence[int]]  # the place of an account, and some of its calls


class Callers(NamedTuple):
    """The N sides of some calls that are not agents': each one's call (N,), and its place (N,) in that call.

    `flaws` (T,) say why the voice of a call's caller may be hard to recognise.
    """

    sides: VoiceSums
    calls: Array
    places: Array
    flaws: Array

    @classmethod
    def find(cls, model: Collection, agents: Agents, batch: Batch) -> "Callers":
        """If a call seems to have only agents, its caller is mixed in with them, or says nothing."""
        calls, sides = batch.block, model.describe(batch.block, batch.views)
        is_agent = agents.find(sides, calls.sizes, batch.clues).is_agent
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
        own, whole = callers.sides.stats.take(sides), self._voices.stats.take(voices)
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


def judge_accounts(
    model: Collection, agents: Agents, accounts: Sequence[Sequence[int]], read: Callable[[], Iterable[Batch]]
) -> Array:
    """Take the calls of each account, the earliest first. One with many is judged in runs of consecutive calls."""
    alone = [(n, own[0], FIRST, np.nan, np.nan, 0, -1, 0) for n, own in enumerate(accounts) if len(own) == 1]
    parts = [np.array(alone, JUDGED)]
    for runs in _passes(accounts):
        wanted = np.unique([call for _, calls in runs for call in calls])
        calls = Batch.join([x.take(np.flatnonzero(np.isin(x.numbers, wanted))) for x in read()])
        rows = {number: row for row, number in enumerate(calls.numbers.tolist())}
        for start in range(0, len(runs), _RUNS_AT_ONCE):
            own = [(account, [rows[x] for x in numbers]) for account, numbers in runs[start : start + _RUNS_AT_ONCE]]
            parts.append(_judge_runs(model, agents, calls, own))
    return np.concatenate(parts)


def _passes(accounts: Sequence[Sequence[int]]) -> Iterator[list[Run]]:
    runs, size = list[Run](), 0
    for account, calls in enumerate(accounts):
        for run in np.array_split(calls, math.ceil(len(calls) / MOST_CALLS)) if len(calls) > 1 else ():
            runs.append((account, run.tolist()))
            if (size := size + len(run)) >= CALLS_IN_A_PASS:
                yield runs
                runs, size = [], 0
    if runs:
        yield runs


def _judge_runs(model: Collection, agents: Agents, calls: Batch, runs: Sequence[Run]) -> Array:
    """The runs give rows of `calls`. Of the copies of one call, only the first is judged, and all get its verdict."""
    entries = np.array([(run, account, row) for run, (account, rows) in enumerate(runs) for row in rows])
    of_run, accounts, rows = entries.T
    seen: dict[tuple[int, int], int] = {}
    copied = np.array([seen.setdefault(key, len(seen)) for key in zip(of_run, calls.originals[rows], strict=True)])
    firsts = np.unique(copied, return_index=True)[1]
    distinct = calls.take(rows[firsts])
    verdicts = UsualVoices(model, Callers.find(model, agents, distinct), of_run[firsts]).judge_own()
    verdicts["usual"] = np.where(verdicts["usual"] < 0, -1, distinct.numbers[verdicts["usual"]])
    judged = np.empty(len(rows), JUDGED)
    judged["account"], judged["call"], judged[list(VERDICT.names or ())] = (
        accounts,
        calls.numbers[rows],
        verdicts[copied],
    )
    return judged


def _same(first: Array, second: Array) -> Array:
    """Return every pair of indices (2, n) at which two sorted arrays have equal values."""
    starts, stops = np.searchsorted(second, first), np.searchsorted(second, first, "right")
    return np.stack(
        [np.arange(len(first)).repeat(stops - starts), starts.repeat(stops - starts) + places(stops - starts)]
    )
