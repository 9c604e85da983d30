"""What a column of the metadata holds, so that a page can sort its dates and its amounts."""

import re
from collections.abc import Callable, Collection
from functools import partial

from twowire.index.calls.dates import orders_shown, readings
from twowire.index.calls.metadata import values_of
from twowire.reports.review import Column

STRAY_SHARE = 0.2  # this share of a column's values may be of another type, such as "n/a"
_AMOUNT = re.compile(
    r"([-\u2212(]?)\s*(?:[^\w\s]{1,2}|[A-Z]{3}\s)?\s*(-?)(\d[\d.,'\s]*?)\s*(?:[^\w\s)]|[A-Za-z]{1,3})?\)?"
)
_DECIMAL_COMMA = re.compile(r",(\d\d?|\d{4,})\D*$|\.\d{3},|\.\d{3}\.")


def describe_column(title: str, cells: Collection[str], day_first: bool | None) -> Column:
    """Describe a column, given its distinct cells and whether the call log's dates begin with the day."""
    firsts = {cell: values_of(cell)[0] for cell in cells if cell}
    has_decimal_comma = any(map(_DECIMAL_COMMA.search, firsts.values()))
    if keys := _read_all(firsts, partial(_amount, point="," if has_decimal_comma else ".")):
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


def _amount(text: str, point: str) -> float | None:
    if match := _AMOUNT.fullmatch(text):
        whole, _, fraction = match[3].partition(point)
        if re.fullmatch(r"\d+|\d{1,3}(\D\d{2,3})*\D\d{3}", whole) and re.fullmatch(r"\d{0,15}", fraction):
            digits = re.sub(r"\D", "", whole)[:30]
            return float(f"{digits}.{fraction}") * (-1 if match[1] or match[2] else 1)
    return None


def _date(text: str, day_first: bool) -> float | None:
    return min(readings(text, day_first), default=None)
