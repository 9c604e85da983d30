"""The order of a night's work."""

import time
from pathlib import Path

from twowire.errors import InputError
from twowire.index.archive import IndexArchive
from twowire.index.calls import adding
from twowire.index.calls.metadata import Sheet, column_of
from twowire.index.directory import IndexDir
from twowire.index.history import timestamp
from twowire.index.night.intake import Intake
from twowire.index.night.status import STATUS, Status, write_alerts
from twowire.index.results import writing
from twowire.index.results.accounts import Accounts, Caller
from twowire.index.results.accounts_report import write_accounts
from twowire.index.results.alerts import Place
from twowire.index.results.links import Links
from twowire.index.results.links_report import write_links
from twowire.index.results.search import Row, Search
from twowire.index.results.search_report import report_search, write_matches
from twowire.jobs.launcher import Launcher

READER = "night"
SEARCH, ACCOUNTS, LINKS = "search", "accounts", "links"  # the folders of the reports


class Night:
    """Writes into the folder `out`. Its status is not `ok` until the very end, so a kill shows too."""

    def __init__(self, index: IndexDir, out: Path, alerts_per_day: int | None, audio_hours: float) -> None:
        self._index, self._out, self._alerts_per_day, self._audio_hours = index, out, alerts_per_day, audio_hours
        self._status, self._places = Status(index.made_by), list[Place]()

    def run(self, folder: Path, sheet: Sheet | None, channel: str, launcher: Launcher, tolerance: float) -> Status:
        index, status = self._index, self._status
        with writing.private_results(self._out, STATUS, writing.ALERTS, SEARCH, ACCOUNTS, LINKS):
            status.write(self._out)
            try:
                with index.writing():
                    intake, listed = Intake(index), adding.list_folder(index, folder, sheet, channel)
                    adding.finish(index, listed, launcher)
                    intake.check(listed.metadata, status, tolerance)
                self._ask(0 if intake.is_first else intake.since)
                if not status.problems:
                    intake.accept()
                status.finished = timestamp(time.time())
            except (InputError, OSError):
                status.problems.append("it stopped with the error that it printed")  # which may name a customer's file
                raise
            finally:
                status.write(self._out)
        return status

    def _ask(self, since: float) -> None:
        """The night's reader moves on only once its alerts are written."""
        index = self._index
        with index.answering():  # so that nothing is forgotten between the reports and the alerts
            hits, callers = self._search(), self._check_accounts()
            with writing.noted(index, self._out, writing.ALERTS):
                write_alerts(self._out / writing.ALERTS, hits, callers, index.made_by)
        for place in self._places:
            place.move_on()
        self._status.counts |= {"list_alerts": sum(bool(row.alert) for row in hits), "account_alerts": len(callers)}
        with writing.answering(index, folder := self._out / LINKS, writing.VOICES):
            rows = list((links := Links(IndexArchive(index), since)).rows())
            write_links(folder, links, rows, self._audio_hours)
        voices = {row.voice for _, row in rows if not row.agent and row.accounts > 1}
        self._status.counts["voices_on_several_accounts"] = len(voices)

    def _search(self) -> list[Row]:
        if not self._index.people.has_sought():
            return []
        with writing.answering(self._index, folder := self._out / SEARCH, writing.MATCHES):
            place = self._place(folder / writing.MATCHES)
            search = Search(self._index, None, place=place, alerts_per_day=self._alerts_per_day)
            write_matches(folder / writing.MATCHES, self._index, rows := list(search.rows()))
            report_search(folder, search, self._audio_hours)
        return rows

    def _check_accounts(self) -> list[Caller]:
        if not column_of(self._index, "account"):
            return []
        with writing.answering(self._index, folder := self._out / ACCOUNTS, writing.ACCOUNTS):
            place = self._place(folder / writing.ACCOUNTS)
            accounts = Accounts(IndexArchive(self._index), place=place, alerts_per_day=self._alerts_per_day)
            write_accounts(folder, accounts, rows := list(accounts.rows()), self._audio_hours)
        return rows

    def _place(self, sheet: Path) -> Place:
        self._places.append(Place(self._index, READER, sheet))
        return self._places[-1]
