"""Each caller against the usual voice of their account."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.errors import InputError
from twowire.index.archive import IndexArchive
from twowire.index.calls.ageing import CallDates
from twowire.index.calls.metadata import column_of, values_of
from twowire.index.calls.scope import Scope
from twowire.index.directory import IndexDir
from twowire.index.results.search import UNSCORED
from twowire.io.log import warn
from twowire.reports.wording import count

ORDER = "different", "unsure", "same", "first", UNSCORED


class Caller(NamedTuple):
    """A line of accounts.csv. The `probability` is that of the usual voice, or NaN with nothing to compare."""

    file: str
    account: str
    decision: str
    probability: float
    score: float
    metadata: Mapping[str, str]


def account_column(index: IndexDir, given: str) -> str:
    if not (column := column_of(index, "account", given)):
        raise InputError(
            f"{index.given}: its calls have no column 'account'; name the column with --account-column, "
            "or index them again with --metadata"
        )
    return column


class Judged(NamedTuple):
    """A file's `side` against its account's usual voice, which is also the side `usual_side` of the file `usual`."""

    account: str
    file: int
    decision: str
    probability: float = math.nan
    score: float = math.nan
    side: int = 0
    usual: int = -1
    usual_side: int = 0


class Accounts:
    """Judges every call that has an account, and keeps those added `since` a time. Use it while `reading`."""

    def __init__(self, archive: IndexArchive, since: float = 0, column: str = "") -> None:
        self.index = index = archive.index
        self.scope, self.column = Scope(since), account_column(index, column)
        dates, calls, judged, wanted, bare = CallDates(index), defaultdict(list), [], set(), 0
        for file in index.files.all():
            accounts, number = values_of(file.metadata.get(self.column)), file.id or 0
            if file.added >= since:
                wanted.add(number)
                bare += not accounts
            for account in accounts:
                if file.call:
                    calls[account].append((dates.best_guess(file), file.name, number))
                else:
                    judged.append(Judged(account, number, UNSCORED))
        if bare:
            warn(f"Left out {count(bare, 'file')} with nothing under '{self.column}'")
        if not archive.knows_agents:
            warn("No agents are known, so two calls that one agent took may seem to have the same caller")
        names = [name for name, own in calls.items() if any(file in wanted for *_, file in own)]
        found = archive.check_accounts([[file for *_, file in sorted(calls[name])] for name in names], archive.batches)
        for account, number, answer, probability, score, *sides in found.tolist():
            said = ACCOUNT_ANSWERS[answer], round(probability, 4), round(score, 4)
            judged.append(Judged(names[account], number, *said, *sides))
        self.judged = sorted((each for each in judged if each.file in wanted), key=_urgency)

    def rows(self) -> Iterator[Caller]:
        """Yield the callers, beginning with those least like their account's usual voice."""
        for each in self.judged:
            file = self.index.files.numbered(each.file)
            yield Caller(file.name, each.account, each.decision, each.probability, each.score, file.metadata)

    def count(self) -> Counter[str]:
        return Counter(each.decision for each in self.judged)


def _urgency(each: Judged) -> tuple[int, float, str, int]:
    return ORDER.index(each.decision), 0 if math.isnan(each.score) else each.score, each.account, each.file
