"""Each caller against the usual voice of their account."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.ageing import CallDates
from twowire.index.catalogue import Catalogue
from twowire.index.metadata import column_of, values_of
from twowire.index.questions import Here
from twowire.index.scope import Scope
from twowire.index.search import UNSCORED
from twowire.io.log import warn
from twowire.reports.wording import count
from twowire.storage.accounts import Judged

ORDER = "different", "unsure", "same", "first", UNSCORED


class Caller(NamedTuple):
    """A line of accounts.csv. The `probability` is that of the usual voice, or NaN with nothing to compare."""

    file: str
    account: str
    decision: str
    probability: float
    score: float
    metadata: Mapping[str, str]


def account_column(catalogue: Catalogue, given: str) -> str:
    if not (column := column_of(catalogue, "account", given)):
        raise InputError(
            f"{catalogue.given}: its calls have no column 'account'; name the column with --account-column, "
            "or index them again with --metadata"
        )
    return column


class Accounts:
    """Judges every call that has an account, and keeps those added `since` a time. Use it while `reading`."""

    def __init__(self, asked: Here, since: float = 0, column: str = "") -> None:
        self.catalogue = catalogue = asked.catalogue
        self.scope, self.column = Scope(since), account_column(catalogue, column)
        dates, calls, judged, wanted, bare = CallDates(catalogue), defaultdict(list), [], set(), 0
        for file in catalogue.files():
            accounts = values_of(file.metadata.get(self.column))
            if file.added >= since:
                wanted.add(str(file.id))
                bare += not accounts
            for account in accounts:
                if file.call:
                    calls[account].append((dates.best_guess(file), file.name, str(file.id)))
                else:
                    judged.append(Judged(account, str(file.id), UNSCORED))
        if bare:
            warn(f"Left out {count(bare, 'file')} with nothing under '{self.column}'")
        if not asked.agents.are_known:
            warn("No agents are known, so two calls that one agent took may seem to have the same caller")
        names = [name for name, own in calls.items() if any(file in wanted for *_, file in own)]
        found = asked.judge_accounts({str(n): [file for *_, file in sorted(calls[x])] for n, x in enumerate(names)})
        judged += [each._replace(account=names[int(each.account)]) for each in found]
        self.judged = sorted((each for each in judged if each.call in wanted), key=_urgency)

    def rows(self) -> Iterator[Caller]:
        """Yield the callers, beginning with those least like their account's usual voice."""
        for each in self.judged:
            file = self.catalogue.file(int(each.call))
            yield Caller(file.name, each.account, each.decision, each.probability, each.score, file.metadata)

    def count(self) -> Counter[str]:
        return Counter(each.decision for each in self.judged)


def _urgency(each: Judged) -> tuple[int, float, str, int]:
    return ORDER.index(each.decision), 0 if math.isnan(each.score) else each.score, each.account, int(each.call)
