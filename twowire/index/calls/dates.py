"""Dates as users type them, and as telephone systems export them."""

import math
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache, partial
from itertools import product

from twowire.errors import InputError
from twowire.io.sheets.reading import bare_heading

# The headings under which a call's own date is usually found, the surest first.
_HEADINGS = """date calldate calldatetime datetime startdate startdatetime recordingdate datetimeorigination
    initiationtimestamp starttime start timestart conversationstart startstamp starttimestamp startedat started
    callstart callstarttime calltime recordedat datecreated recordingtime timestamp startepoch epoch unixtime
    time""".split()  # noqa: SIM905
_DAY_AND_MONTH = re.compile(r"(\d\d?)[./-](\d\d?)[./-]\d{4}|(\d\d?)[./](\d\d?)[./]\d\d(?!\d)")
_YEAR_FIRST = re.compile(r"^\d{4}|(?<![\d:+-])\d{4}([./-])\d\d?\1\d")
# Hours east of Greenwich. Some names mean several zones, and one that is not here may mean any.
_ZONES: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("UTC", "UT", "GMT", "Z", "WET"), (0,)),
    "PST": (-8,),
    "PDT": (-7,),
    "MST": (-7,),
    "MDT": (-6,),
    "CST": (-6, 8),
    "CDT": (-5,),
    "EST": (-5,),
    "EDT": (-4,),
    "WEST": (1,),
    "BST": (1,),
    "CET": (1,),
    "CEST": (2,),
    "EET": (2,),
    "EEST": (3,),
    "MSK": (3,),
    "IST": (1, 5.5),
    "SGT": (8,),
    "HKT": (8,),
    "JST": (9,),
    "KST": (9,),
    "AEST": (10,),
    "AEDT": (11,),
    "NZST": (12,),
    "NZDT": (13,),
}
_ANY_ZONE = -12, 14
_YEAR_2000 = 946_684_800


def date_columns(columns: Iterable[str], named: Iterable[str] = ()) -> list[str]:
    """Return those of the columns that the user `named` as a call's date, and then those that are usually that."""
    by_heading: dict[str, list[str]] = {}
    for column in columns:
        by_heading.setdefault(bare_heading(re.sub(r"\(.*\)|/", "", column)), []).append(column)
    wanted = [*(bare_heading(re.sub(r"\(.*\)|/", "", name)) for name in named), *_HEADINGS]
    return list(dict.fromkeys(column for heading in wanted for column in by_heading.get(heading, ())))


def parse_moment(text: str | date | None) -> float:
    """Read a date that a user typed, in local time unless it says otherwise. None is the beginning of time."""
    try:
        return datetime.fromisoformat(str(text)).timestamp() if text else 0
    except ValueError:
        raise InputError(f"expected a date such as 2025-03-31 or 2025-03-31T14:00, found '{text}'") from None


def parse_end(text: str | date | None) -> float:
    """Return the first moment after a day, or after a time, that a user typed. None is the end of time."""
    if not text:
        return math.inf
    moment = datetime.fromtimestamp(parse_moment(text))
    return (moment + (timedelta(days=1) if len(str(text)) <= len("2025-03-31") else timedelta(seconds=1))).timestamp()


def orders_shown(texts: Iterable[str]) -> set[bool]:
    """Return True if some date must begin with the day, as 13/01/2025 does, and False if some must with the month."""
    orders = set()
    for match in filter(None, map(_DAY_AND_MONTH.search, texts)):
        first, second = map(int, filter(None, match.groups()))
        if not match.string[: match.start()][-1:].isdecimal() and (first > 12) != (second > 12):
            orders.add(first > 12)
    return orders


@lru_cache(maxsize=1 << 12)
def readings(text: str, day_first: bool | None) -> frozenset[float]:
    """Return the moments that a cell may mean: none if it lacks a part, and two for 01/02/2025 or an unclear zone."""
    from dateutil.parser import parse

    if number := re.fullmatch(r"(\d+)(?:[.,]\d+)?", text):
        digits, value = len(number[1]), float(text.replace(",", "."))
        if digits == 5:  # a spreadsheet's count of days
            return frozenset([(datetime(1899, 12, 30) + timedelta(value)).timestamp()])
        if digits in (10, 13, 16):  # Unix seconds, milliseconds or microseconds
            seconds = value / 10 ** (digits - 10)
            return frozenset([seconds] if seconds < datetime.now().timestamp() + 86400 * 366 else [])
        if digits not in (8, 12, 14):  # the others run a date's parts together
            return frozenset()
    else:
        with suppress(ValueError, OverflowError):
            return frozenset([datetime.fromisoformat(text).timestamp()])
    # dateutil reads GMT+3 as POSIX does, three hours west. Call logs mean east.
    text = re.sub(r"\s*(?:GMT|UTC?)\s*([+-]\d[\d:]*)(?:\s*\(.*\))?", r" \1", text, flags=re.IGNORECASE)
    orders = [False] if _YEAR_FIRST.search(text) else [False, True] if day_first is None else [day_first]
    ways = [(order, False) for order in orders]
    if day_first is None and re.match(r"\d\d-\d\d-\d\d(?!\d)", text):
        ways.append((False, True))
    defaults = datetime(4, 1, 1), datetime(8, 3, 3)  # a part that is missing differs between them
    try:
        found = [
            {parse(text, dayfirst=day, yearfirst=year, default=x, tzinfos=partial(_zone, end)) for x in defaults}
            for (day, year), end in product(ways, (0, -1))
        ]
        return frozenset(each.pop().timestamp() for each in found) if all(len(x) == 1 for x in found) else frozenset()
    except (ValueError, OverflowError):
        return frozenset()


def _zone(end: int, name: str | None, offset: int | None) -> int | None:
    """Return the seconds east of Greenwich of the first or the last zone that a cell may mean; None is local time."""
    if offset is not None or name is None:
        return offset
    if name in time.tzname and len(_ZONES.get(name, ())) != 1:
        return None
    return round(3600 * _ZONES.get(name, _ANY_ZONE)[end])


def could_be_a_call_date(text: str) -> bool:
    return any(_YEAR_2000 < moment < datetime.now().timestamp() + 86400 for moment in readings(text, None))
