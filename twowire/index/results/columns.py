"""What a column of the metadata holds, so that a page can sort its dates and its amounts."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import partial

from twowire.index.calls.dates import orders_shown, readings
from twowire.index.calls.metadata import values_of
from twowire.reports.review import Column

STRAY_SHARE = 0.2  # this share of a column's values may be of another type, such as "n/a"
_AMOUNT = re.compile(
    r"([-\u2212(]?)\s*(?:[^\w\s]{1,2}|[A-Z]{3}\s)?\s*(-?)(\d[\d.,'\s]*?)\s*(?:[^\w\s)]|[A-Za-z]{1,3})?\)?"
)
_DECIMAL_COMMA = re.compile(r",(\d\d?|\d{4,})\D*$|\.\d{3},|\.\d{3}\.")
_DECIMAL_POINT = re.compile(r"\.(\d\d?|\d{4,})\D*$|,\d{3}\.|,\d{3},")


def describe_column(title: str, cells: Collection[str], day_first: bool | None) -> Column:
    """Describe a column, given its distinct cells and whether the call log's dates begin with the day."""
    firsts = {cell: values_of(cell)[0] for cell in cells if cell}
    commas, points = (sum(bool(x.search(text)) for text in firsts.values()) for x in (_DECIMAL_COMMA, _DECIMAL_POINT))
    if keys := _read_all(firsts, partial(_amount, usual_point="," if commas > points else ".")):
        return Column(title, "number", keys)
    orders = orders_shown(firsts.values())
    if keys := _read_all(
        firsts, partial(_date, day_first=orders.pop() if len(orders) == 1 else day_first is not False)
    ):
        return Column(title, "date", keys)
    return Column(title)


def _read_all(texts: dict[str, str], read: Callable[[str], float | None]) -> dict[str, float]:
    keys: dict[str, float] = {}
    for tried, (cell, text) in enumerate(texts.items(), 1):
        if (key := read(text)) is not None:
            keys[cell] = key
        if tried - len(keys) > max(STRAY_SHARE * len(texts), len(texts) > 2):
            return {}
    return keys


def _amount(text: str, usual_point: str) -> float | None:
    """Only a cell such as 1,200 goes by the others."""
    point = "," if _DECIMAL_COMMA.search(text) else "." if _DECIMAL_POINT.search(text) else usual_point
    if match := _AMOUNT.fullmatch(text):
        whole, _, fraction = match[3].partition(point)
        if re.fullmatch(r"\d+|\d{1,3}(\D\d{2,3})*\D\d{3}", whole) and re.fullmatch(r"\d{0,15}", fraction):
            digits = re.sub(r"\D", "", whole)[:30]
            return float(f"{digits}.{fraction}") * (-1 if match[1] or match[2] else 1)
    return None


def _date(text: str, day_first: bool) -> float | None:
    """Return the time on this machine's clock, as if that were UTC, so that a page has the same days everywhere."""
    moments = (datetime.fromtimestamp(moment).replace(tzinfo=UTC).timestamp() for moment in readings(text, day_first))
    return min(moments, default=None)
