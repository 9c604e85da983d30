"""Calls that are picked by a value in their metadata: to be forgotten, or because their customer has opted out."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index.calls.metadata import USUAL_HEADINGS, column_of, find_column, require_column, values_of
from twowire.index.catalogue.records import SearchedFile
from twowire.index.directory import IndexDir
from twowire.io.sheets.reading import bare_heading


class Condition(NamedTuple):
    """A value under a heading, in capitals or not."""

    heading: str
    value: str

    def __str__(self) -> str:
        return f"{self.heading}={self.value}"

    def fits(self, cell: str | None) -> bool:
        return self.value.casefold() in (value.strip().casefold() for value in values_of(cell))

    def spellings(self, index: IndexDir) -> list[str]:
        return [value for value in index.files.values_under(self.heading) if self.fits(value)]

    def files(self, index: IndexDir) -> list[SearchedFile]:
        return [file for value in self.spellings(index) for file in index.files.having(self.heading, value)]


def parse_condition(index: IndexDir, text: str) -> Condition:
    """`account` stands for the column of the accounts, whatever its heading."""
    heading, _, value = (part.strip() for part in text.partition("="))
    if not (heading and value and value.isprintable()):
        raise InputError(f"expected a column and a value, as in account=AC123, found {text!r}")
    if bare_heading(heading) == "account" and not find_column(index.settings.get("columns", []), heading):
        return Condition(column_of(index, "account") or "account", value)
    return Condition(require_column(index, heading), value)


def opt_out_test(index: IndexDir, account_heading: str = "") -> Callable[[Mapping[str, str]], bool]:
    """Return a function that says whether a call with some cells, by heading, is of someone who has opted out.

    An account that has opted out is looked for under any heading that accounts have had, or have in this log.
    """
    names = column_of(index, "account"), account_heading, *USUAL_HEADINGS["account"].split("|")
    of_accounts = set(map(bare_heading, names))

    @cache
    def column(heading: str) -> str:
        return "account" if bare_heading(heading) in of_accounts else bare_heading(heading)

    refused = {(column(heading), value.casefold()) for heading, value, _ in index.opt_outs.all()}
    return lambda cells: (
        bool(refused)
        and any(
            (column(heading), value.strip().casefold()) in refused
            for heading, cell in cells.items()
            for value in values_of(cell)
        )
    )
