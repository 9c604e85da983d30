"""The sentence that sums up a result. It is on the page, and is a step's closing line."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from twowire.reports.wording import count


def of_search(decided: Counter[str], among: str = "", kind: str = "") -> str:
    """Take the number of rows that have each decision. Only a `yes` is called a match."""
    headline = count(decided["yes"], f"{kind}match", f"{kind}matches") + among
    if unsure := decided.total() - decided["yes"]:
        headline += f", and {unsure:,} {'is' if unsure == 1 else 'are'} unsure but worth a listen"
    return f"{headline}." + " It is not clear which voice to look for." * (unsure > decided["unsure"])


def of_voices(callers: int, on_several_accounts: int, among: str = "") -> str:
    several = f", {on_several_accounts:,} of them on several accounts" * bool(on_several_accounts)
    return f"{count(callers, 'caller')}{among} rang more than once{several}."


def of_accounts(decided: Counter[str], listed: int, calls: str) -> str:
    """`calls` says how many were different, as in "2 of 31 calls"."""
    headline = f"{count(listed, 'call')} had a caller who is on your list. " * bool(listed)
    headline += f"{calls} had another voice than the account's usual one"
    if unsure := decided["unsure"]:
        headline += f", and {unsure:,} {'is' if unsure == 1 else 'are'} unsure"
    return f"{headline}."


def of_page(data: Mapping[str, Any]) -> str:
    """Count again from the data of a page, which does not know how many files were searched."""
    rows = data["rows"]
    if data["kind"] == "search":
        return of_search(Counter(row["decision"] for row in rows if row["decision"] not in ("no", "known", "deferred")))
    if data["kind"] == "accounts":
        decided = Counter(row["decision"] for row in rows)
        return of_accounts(decided, sum(bool(row.get("listed")) for row in rows), count(decided["different"], "call"))
    of_callers = {row["subject"] for row in rows if row["decision"] == "caller"}
    callers = [own for voice, own in count_voices(data).items() if voice in of_callers and own[0] > 1]
    return of_voices(len(callers), sum(accounts > 1 for _, accounts in callers))


def count_voices(data: Mapping[str, Any]) -> dict[int, tuple[int, int]]:
    """Return how many calls and accounts each voice has among a page's rows."""
    titles = [column["title"] for column in data["columns"]]
    calls, accounts = defaultdict[int, set[str]](set), defaultdict[int, set[str]](set)
    for row in (row for row in data["rows"] if row["decision"] in ("caller", "agent")):
        call = data["calls"][row["call"]]
        calls[row["subject"]].add(call["key"])
        cell = dict(zip(titles, call["cells"], strict=True)).get(data["accountColumn"], "")
        accounts[row["subject"]].update(filter(None, cell.split(" | ")))
    return {voice: (len(own), len(accounts[voice])) for voice, own in calls.items()}
