"""How well twowire does on an index's own calls, if the call log's accounts are taken for the truth."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from twowire.collection.decisions import HOLDER_ODDS, NO, YES
from twowire.evaluation.intervals import Interval, rate_interval, share_interval
from twowire.index.archive import IndexArchive
from twowire.index.calls.metadata import require_column, values_of
from twowire.index.labels import LATEST_FILES, Labels
from twowire.index.results.accounts import Accounts, account_column
from twowire.index.results.budget import days_of
from twowire.index.results.held_out import held_out_trials
from twowire.index.results.search import Search
from twowire.types import Array

ENOUGH_ACCOUNTS, ENOUGH_IN_A_GROUP = 10, 5  # with several calls
THRESHOLDS = 0.1, 0.2, 0.5, 0.75, 0.9, 0.99
BANDS = 0.02, 0.2, 0.5, 0.9, 1.0
SURE = 0.9  # a hit this likely on another account may well be one person with two
RIGHT, FOUND, FALSE_ALERTS = "right", "found", "false alerts a day for each listed person"
LIST_ALERTS, ACCOUNT_ALERTS = "alerts a day from the list", "alerts a day from account checks"
GIVEN, RIGHT_IF_GIVEN = "mean probability", "right at that probability"
_ALERT = np.dtype([("file", "i8"), ("probability", "f8"), ("is_sure", "?"), ("is_open", "?")])


class Figure(NamedTuple):
    """A line of evaluation.csv. It is of all calls, or of those that have a `value` in a `column` of the call log.

    The `threshold` is a decision, a least probability, or a band of them. The true figure lies from `low` to `high`,
    and rests on so many `accounts`.
    """

    column: str
    value: str
    figure: str
    threshold: str
    estimate: float
    low: float
    high: float
    accounts: int


class Evaluation:
    """The held-out `trials` of so many `accounts`, and the alerts in the latest files. Use it while `reading`."""

    def __init__(self, archive: IndexArchive, column: str = "") -> None:
        self.index = index = archive.index
        self.scale, labels = archive.scale, Labels(archive, account_column(index, column))
        self.trials, files = held_out_trials(archive, labels)
        self.accounts, self.strays = len(set(self.trials["account"])), int(labels.labelled.is_stray.sum())
        self.left_out = dict[str, int]()  # by column, how many values have too few accounts
        self._files = files | {file.id or 0: file for file in index.files.latest(LATEST_FILES)}
        self._days = days_of(index, [file.id or 0 for file in index.files.latest(LATEST_FILES)])
        self.days = len(set(self._days.values()))
        callers = (x for x in Accounts(archive, column=labels.column).judged if x.usual >= 0 and x.side >= 0)
        said = ((x.file, 1 - x.probability, x.by_sound or x.decision) for x in callers)
        self._alerts = {ACCOUNT_ALERTS: np.array([(*x, y == "different", y != "same") for *x, y in said], _ALERT)}
        if index.people.has_sought():
            hits = (search := Search(index, None, max_rows=1)).hits[~search.hits["known"]]
            answers = hits["sound_answer"]
            columns = [hits["call"], hits["sound_probability"], answers == YES, answers != NO]
            self._alerts[LIST_ALERTS] = np.rec.fromarrays(columns, _ALERT)

    def figures(self, columns: Sequence[str] = ()) -> Iterator[Figure]:
        """With too few accounts, there are only the alerts."""
        groups = {("", ""): list(self._files)}
        for column in (require_column(self.index, each) for each in columns):
            self.left_out[column] = 0
            for number, file in self._files.items():
                for value in values_of(file.metadata.get(column)):
                    groups.setdefault((column, value), []).append(number)
        holders = self.trials[self.trials["on_account"]]
        for (column, value), files in sorted(groups.items()):
            if column and len(set(holders["account"][np.isin(holders["file"], files)])) < ENOUGH_IN_A_GROUP:
                self.left_out[column] += 1
                continue
            for name, threshold, interval, accounts in self._of_files(files):
                yield Figure(column, value, name, threshold, *interval, accounts)

    def _of_files(self, files: Sequence[int]) -> Iterator[tuple[str, str, Interval, int]]:
        dated = [file for file in files if file in self._days]
        if self.accounts >= ENOUGH_ACCOUNTS:
            trials = self.trials[np.isin(self.trials["file"], files)]
            for threshold, is_hit in _cuts(trials["probability"], trials["answer"] == YES, trials["answer"] != NO):
                yield from ((RIGHT, threshold, *each) for each in _right(trials[is_hit]))
                yield from ((FOUND, threshold, *each) for each in _found(trials, is_hit))
                wrong = trials["weight"][is_hit & ~trials["on_account"] & np.isin(trials["file"], dated)].sum()
                yield FALSE_ALERTS, threshold, rate_interval(wrong, self.accounts * self.days), self.accounts
            for low, high in pairwise(BANDS):
                own, band = (
                    trials[(low < trials["probability"]) & (trials["probability"] <= high)],
                    f"{low} to {high:g}",
                )
                for interval, accounts in _right(own):
                    given = float(np.average(own["probability"], weights=own["weight"]))
                    yield GIVEN, band, Interval(given, math.nan, math.nan), accounts
                    yield RIGHT_IF_GIVEN, band, interval, accounts
        for name, alerts in self._alerts.items() if self.days else ():
            own = alerts[np.isin(alerts["file"], dated)]
            for threshold, is_alert in _cuts(own["probability"], own["is_sure"], own["is_open"]):
                yield name, threshold, rate_interval(int(is_alert.sum()), self.days), 0


def _cuts(probabilities: Array, is_sure: Array, is_open: Array) -> list[tuple[str, Array]]:
    return [("yes", is_sure), ("yes or unsure", is_open), *((f"{x}", probabilities >= x) for x in THRESHOLDS)]


def _right(hits: Array) -> Iterator[tuple[Interval, int]]:
    is_doubted = ~hits["on_account"] & (hits["probability"] > SURE)
    yield from _allowing(hits, hits["on_account"], is_doubted)


def _found(trials: Array, is_hit: Array) -> Iterator[tuple[Interval, int]]:
    """A call that an account check would call `different` may well be an impostor's."""
    is_wanted = trials["on_account"] & trials["is_sampled"]
    yield from _allowing(trials[is_wanted], is_hit[is_wanted], trials["score"][is_wanted] < -math.log(HOLDER_ODDS))


def _allowing(trials: Array, successes: Array, is_doubted: Array) -> Iterator[tuple[Interval, int]]:
    """Yield a share, if there are any trials. Its upper end allows that the log is wrong about the doubted ones."""
    if accounts := len(set(trials["account"])):
        share, low, _ = share_interval(successes, trials["weight"], accounts)
        high = share_interval(successes | is_doubted, trials["weight"], accounts).high
        yield Interval(share, math.floor(100 * low) / 100, math.ceil(100 * high) / 100), accounts  # in whole percent
