"""A verdict for each file of each account: whether its caller is the account's usual voice."""

import math
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from twowire.collection.batches import Batch
from twowire.collection.decisions import FIRST, HOLDER_ODDS, LOOKS, POOR, judge_callers
from twowire.collection.holders import Holders
from twowire.collection.model import Collection
from twowire.collection.roles import Agents
from twowire.collection.scale import Scale
from twowire.collection.speakers import Speakers
from twowire.enrollment.sides import places
from twowire.types import Array

FILES_IN_A_PASS = 40_000  # whose vectors are held at once
_ACCOUNTS_AT_ONCE = 200

JUDGED = np.dtype(
    [
        ("account", "i8"),
        ("call", "i8"),
        ("answer", "i1"),
        ("probability", "f8"),
        ("score", "f8"),
        ("side", "i1"),
        ("usual", "i8"),
        ("usual_side", "i1"),
    ]
)
"""The place of an account, the number of a file, its place in `ACCOUNT_ANSWERS`, and the log-likelihood ratio of its
`side` against the usual voice. That side is -1 if the caller speaks only in the call's other files. The usual voice can
be heard in the side `usual_side` of another file, `usual`. With nothing to compare, that is -1 and the numbers NaN.
"""


class Notes(NamedTuple):
    """What is known of some files, by their numbers.

    Files with the same one of the `calls` are legs or parts of it. The `replays` play back an earlier call, so they are
    never the usual voice. A `new` call is judged, but is no part of its account's history. It may be still `live`.
    The `marks` say, by the place of an account and a file, whether an analyst took the caller for the holder.
    """

    calls: Mapping[int, Hashable] = {}
    replays: Container[int] = ()
    new: Container[int] = ()
    live: Container[int] = ()
    marks: Mapping[tuple[int, int], bool] = {}


def judge_accounts(
    model: Collection,
    scale: Scale,
    agents: Agents,
    accounts: Sequence[Sequence[int]],
    read: Callable[[], Iterable[Batch]],
    notes: Notes = Notes(),
) -> Array:
    """Return a JUDGED for each file of each account, given the files' numbers, the earliest first."""
    alone = [(n, own[0], FIRST, np.nan, np.nan, 0, -1, 0) for n, own in enumerate(accounts) if len(own) == 1]
    parts = [np.array(alone, JUDGED)]
    for chosen in _passes(accounts):
        wanted = np.unique([*chain.from_iterable(accounts[each] for each in chosen)])
        files = Batch.join([x.take(np.flatnonzero(np.isin(x.numbers, wanted))) for x in read()])
        rows = {number: row for row, number in enumerate(files.numbers.tolist())}
        for start in range(0, len(chosen), _ACCOUNTS_AT_ONCE):
            some = chosen[start : start + _ACCOUNTS_AT_ONCE]
            own = files.take(np.array([rows[number] for each in some for number in accounts[each]]))
            of_files = np.repeat(some, [len(accounts[each]) for each in some])
            parts.append(_judge(model, scale, agents, own, of_files, notes))
    return np.concatenate(parts)


def _passes(accounts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    chosen, size = [], 0
    for account in (number for number, own in enumerate(accounts) if len(own) > 1):
        chosen.append(account)
        if (size := size + len(accounts[account])) >= FILES_IN_A_PASS:
            yield chosen
            chosen, size = [], 0
    if chosen:
        yield chosen


def _judge(model: Collection, scale: Scale, agents: Agents, files: Batch, accounts: Array, notes: Notes) -> Array:
    """Take the account (T,) of some files. All the files of a call get its verdict."""
    numbers, calls = files.numbers.tolist(), _calls(files, accounts, notes)
    is_replay, is_new, is_live = (np.bincount(calls, [x in each for x in numbers]) > 0 for each in notes[1:4])
    marked = (notes.marks.get(each) for each in zip(accounts.tolist(), numbers, strict=True))
    marks = np.sign(np.bincount(calls, [0 if mark is None else 2 * mark - 1 for mark in marked]))
    speakers = Speakers.find(model, agents, files, calls, is_live)
    of_calls = accounts[np.unique(calls, return_index=True)[1]] - accounts[0]
    compared = Holders(model, scale, speakers, of_calls, ~is_replay & ~is_new, marks).compare()
    discount = is_live * math.log(LOOKS)
    scores = compared["score"] - np.clip(compared["score"], -discount, discount)
    scores = np.where(is_replay, np.fmin(scores, -math.log(HOLDER_ODDS)), scores)  # even odds, at best
    probabilities, answers = judge_callers(scores, np.where(is_replay, POOR, compared["flaw"]), model.has_few_voices)

    judged = np.empty(len(calls), JUDGED)
    judged["account"], judged["call"] = accounts, files.numbers
    judged["answer"], judged["probability"], judged["score"] = answers[calls], probabilities[calls], scores[calls]
    of_sides, own_places = np.repeat(np.arange(len(calls)), files.block.sizes), places(files.block.sizes)
    is_closest = speakers.of_sides == compared["speaker"][calls[of_sides]]
    judged["side"] = np.where(compared["usual"][calls] < 0, 0, -1)
    judged["side"][of_sides[is_closest]] = own_places[is_closest]
    usual = np.unique(speakers.of_sides, return_index=True)[1][compared["usual"][calls]]
    judged["usual"], judged["usual_side"] = files.numbers[of_sides[usual]], own_places[usual]
    judged[["usual", "usual_side"]][compared["usual"][calls] < 0] = -1, 0
    return judged


def _calls(files: Batch, accounts: Array, notes: Notes) -> Array:
    """Number the calls (T,) of some files in order. An account's copies, and its files of one call, have one number."""
    calls, seen = np.arange(len(accounts)), dict[Hashable, int]()
    for row, (account, number, original) in enumerate(
        np.column_stack([accounts, files.numbers, files.originals]).tolist()
    ):
        copy = (account, "replay", row) if number in notes.replays else (account, "copy", original)
        for key in copy, (account, "call", notes.calls.get(number, ("alone", row))):
            if (earlier := seen.setdefault(key, row)) != row:
                both = calls[[row, earlier]]
                calls[calls == both.max()] = both.min()
    return np.unique(calls, return_inverse=True)[1]
