"""The call index: the one front door, for Python and for the analyst's steps.

A parameter that is annotated with a help text is also an option of the step that calls its method.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Self, TypeVar

from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index import forgetting, options
from twowire.index.archive import IndexArchive
from twowire.index.calls import adding, rebuilding
from twowire.index.calls.adding import Added, Listing
from twowire.index.calls.ageing import DateOptions
from twowire.index.calls.analysing import BATCH_SIZE
from twowire.index.calls.conditions import parse_condition
from twowire.index.calls.dates import parse_moment
from twowire.index.calls.metadata import Sheet
from twowire.index.calls.scope import Scope
from twowire.index.catalogue.history import OptOut
from twowire.index.catalogue.records import AudioOptions
from twowire.index.checks.adding import add_checked
from twowire.index.checks.checker import About, Checked, Desk
from twowire.index.checks.listening import listen
from twowire.index.directory import IndexDir
from twowire.index.forgetting import Forgotten, IfListed
from twowire.index.history import Happened, Signature, list_history
from twowire.index.marks.keeping import keep_marks
from twowire.index.marks.sheets import Mark, read_marks, with_later_downloads
from twowire.index.moving import Move
from twowire.index.night.running import Night
from twowire.index.night.status import Status
from twowire.index.options import Day
from twowire.index.people.adding import add_person
from twowire.index.people.sources import from_files, from_group
from twowire.index.results import listing, writing
from twowire.index.results.accounts import Accounts, Caller
from twowire.index.results.accounts_report import write_accounts
from twowire.index.results.alerts import Place
from twowire.index.results.comparing import Comparison, compare
from twowire.index.results.evaluation import Evaluation, Figure
from twowire.index.results.evaluation_report import write_evaluation
from twowire.index.results.links import REJECTED, Link, Links
from twowire.index.results.links_report import write_links
from twowire.index.results.listing import ListedFile, ListedPerson
from twowire.index.results.search import MAX_ROWS, Row, Search
from twowire.index.results.search_report import report_search, write_matches
from twowire.index.results.sharing import share_hits
from twowire.index.tidying import tidy
from twowire.io.places import BinaryFile
from twowire.jobs.launcher import Launcher
from twowire.reports.review import AUDIO_HOURS
from twowire.system import File
from twowire.threads import one_blas_thread

T = TypeVar("T")
_IfListed = Annotated[IfListed, "if someone is enrolled from the calls: stop, keep them, or forget both"]
_DryRun = Annotated[bool, "only say what would go"]


class Rows(list[T]):
    """The rows of a sheet. If a report was written too, they have its `headline`."""

    headline = ""


class Index:
    """The index in a folder. If it is not there, it is made with `system`, by default `neural` if that is available.

    The `launcher` shares out the analysis of a folder's calls. By default that is one job, on this machine.
    """

    def __init__(self, folder: File, system: File = "", create: bool = True, launcher: Launcher = Launcher()) -> None:
        self.directory = (IndexDir.make if create else IndexDir)(Path(folder), os.fspath(system))
        self._launcher = launcher

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.directory.close()

    def add_calls(
        self,
        folder: File,
        metadata: options.Metadata = None,
        channel: options.Channel = "auto",
        forgotten: options.AlsoForgotten = False,
        *,
        file_column: options.FileColumn = "",
        date_column: options.DateColumn = "",
        agent_column: options.AgentColumn = "",
        account_column: options.AccountColumn = "",
        call_column: options.CallColumn = "",
        agent_channel: Annotated[int | str, "the agents' stereo channel, from 0, or none, or auto (the default)"] = "",
        batch_size: Annotated[int, "calls that are compared for greetings, and stored, at a time"] = BATCH_SIZE,
    ) -> Added:
        """Analyse what is new in a folder. The columns and the agents' channel are remembered for later runs."""
        index = self.directory
        columns = file_column, date_column, agent_column, account_column, call_column
        sheet = Sheet(Path(metadata), *columns) if metadata else None
        with index.writing():
            listed = adding.list_folder(index, Path(folder), sheet, str(channel), forgotten, False, str(agent_channel))
            return adding.finish(index, listed, self._launcher, batch_size)

    @one_blas_thread()
    def add_person(
        self,
        name: str,
        recordings: File | Iterable[File],
        *,
        at: Annotated[float | str | None, "a time in the first file, such as 0:12, at which the person speaks"] = None,
        voice: Annotated[str, "a voice of link_voices.sh, as voice3 or file@time; give voices.csv as the file"] = "",
        summed: Annotated[bool, "false: the person speaks alone in every file"] = True,
        ignore: Annotated[bool, "leave this person, such as an agent, out of all hits and links"] = False,
        gender: options.Gender = "any",
        channel: options.Channel = "auto",
        forgotten: options.AlsoForgotten = False,
        force: Annotated[bool, "take recordings even if they do not sound like the person"] = False,
        by: options.By = "",
        reason: options.Reason = "",
    ) -> ListedPerson:
        """Enrol from files, folders and indexed calls, or add them. With `voice`, the one file is a voices.csv."""
        index, paths = self.directory, _many(recordings)
        if not paths or (voice and (len(paths) > 1 or at is not None)):
            raise InputError("give at least one recording; or, with a voice, its voices.csv and nothing else")
        with index.writing():
            if voice:
                sources = from_group(index, Path(paths[0]), voice)
            else:
                sources = from_files(index, paths, AudioOptions(str(channel), summed), at)
            person = add_person(index, name, sources, gender, ignore, forgotten, force, Signature(by, reason))
            tidy(index)
            return listing.list_person(index, person)

    def search(
        self,
        out: File | None = None,
        since: options.Since = None,
        costs: DecisionOptions | None = None,
        max_rows: Annotated[int, "rows beyond which the lowest rows of `no` are left out; 0 keeps all"] = MAX_ROWS,
        *,
        new: options.New = False,
        reader: options.Reader = "",
        alerts_per_day: options.AlertsPerDay = None,
        from_date: Annotated[Day, "only the calls made on or after this date, by the call log", "from"] = None,
        to_date: Annotated[Day, "only the calls made on or before this date", "to"] = None,
        date_column: options.DateColumn = "",
        day_first: options.DayFirst = None,
        file_times: options.FileTimes = False,
        audio_hours: options.AudioHours = AUDIO_HOURS,
    ) -> Rows[Row]:
        """Return the rows of matches.csv. With `out`, write it and the report there."""
        with writing.answering(index := self.directory, folder := _path(out), writing.MATCHES):
            scope = Scope.of(index, since, from_date, to_date, DateOptions(date_column, day_first, file_times))
            place = Place.of(index, new, reader, folder and folder / writing.MATCHES)
            search = Search(index, costs, scope, max_rows, place=place, alerts_per_day=alerts_per_day)
            rows = Rows(search.rows())
            if folder:
                write_matches(folder / writing.MATCHES, index, rows)
                rows.headline = report_search(folder, search, audio_hours)
        if place:
            place.move_on()
        return rows

    def link(
        self,
        out: File | None = None,
        since: options.Since = None,
        agent_column: options.AgentColumn = "",
        account_column: options.AccountColumn = "",
        *,
        audio_hours: options.AudioHours = AUDIO_HOURS,
    ) -> Rows[Link]:
        """Return the rows of voices.csv and agent_voices.csv. With `out`, write them and the report there."""
        with writing.answering(self.directory, folder := _path(out), writing.VOICES):
            archive = IndexArchive(self.directory, agent_column=agent_column)
            links = Links(archive, parse_moment(since), account_column)
            placed = list(links.rows())
            rows = Rows(row for member, row in placed if member.mark != REJECTED)
            rows.headline = write_links(folder, links, placed, audio_hours) if folder else ""
            return rows

    def check_accounts(
        self,
        out: File | None = None,
        since: options.Since = None,
        account_column: options.AccountColumn = "",
        *,
        new: options.New = False,
        reader: options.Reader = "",
        alerts_per_day: options.AlertsPerDay = None,
        audio_hours: options.AudioHours = AUDIO_HOURS,
    ) -> Rows[Caller]:
        """Return the rows of accounts.csv. With `out`, write it and the report there."""
        with writing.answering(index := self.directory, folder := _path(out), writing.ACCOUNTS):
            place = Place.of(index, new, reader, folder and folder / writing.ACCOUNTS)
            accounts = Accounts(IndexArchive(index), parse_moment(since), account_column, place, alerts_per_day)
            rows = Rows(accounts.rows())
            rows.headline = write_accounts(folder, accounts, rows, audio_hours) if folder else ""
        if place:
            place.move_on()
        return rows

    def run_night(
        self,
        folder: File,
        out: File,
        metadata: options.Metadata = None,
        channel: options.Channel = "auto",
        *,
        file_column: options.FileColumn = "",
        date_column: options.DateColumn = "",
        agent_column: options.AgentColumn = "",
        account_column: options.AccountColumn = "",
        call_column: options.CallColumn = "",
        alerts_per_day: options.AlertsPerDay = None,
        audio_hours: options.AudioHours = AUDIO_HOURS,
        tolerance: Annotated[float, "share of the new calls that may be unreadable, missing or unlogged"] = 0.05,
    ) -> Status:
        """Add a folder's new calls, ask every question, and write the reports, alerts.jsonl and status.json in `out`.

        The status says whether the night was `ok`. Its alerts are written even if not.
        """
        columns = file_column, date_column, agent_column, account_column, call_column
        sheet = Sheet(Path(metadata), *columns) if metadata else None
        night = Night(self.directory, Path(out), alerts_per_day, audio_hours)
        return night.run(Path(folder), sheet, str(channel), self._launcher, tolerance)

    @one_blas_thread()
    def check_call(
        self,
        file: File,
        account: options.Account = "",
        *,
        agent: options.Agent = "",
        add: Annotated[bool, "also add the files to the index, with that account and agent"] = False,
        channel: options.Channel = "auto",
        account_column: options.AccountColumn = "",
        costs: DecisionOptions | None = None,
    ) -> list[Checked]:
        """Check a call against the list, and against the usual voice of an `account`. Only with `add` is it indexed."""
        about = About(account, agent, str(channel), account_column)
        lines = Desk(self.directory, costs).open(about).check(Path(file))
        if add:
            add_checked(self.directory, {Path(file): about})
        return lines

    def check_stream(
        self,
        stream: BinaryFile,
        account: options.Account = "",
        *,
        raw_format: str = "",
        agent: options.Agent = "",
        channel: options.Channel = "auto",
        account_column: options.AccountColumn = "",
        costs: DecisionOptions | None = None,
    ) -> Iterator[Checked]:
        """Listen to a call as it arrives, as WAV or in a `raw_format`, and yield a line whenever an answer changes."""
        about = About(account, agent, str(channel), account_column)
        return listen(Desk(self.directory, costs), about, stream, raw_format)

    def evaluate(
        self, out: File | None = None, columns: str | Iterable[str] = (), account_column: options.AccountColumn = ""
    ) -> Rows[Figure]:
        """Return the rows of evaluation.csv, broken down by some `columns`. With `out`, write it and its page."""
        with (index := self.directory).reading():
            evaluation = Evaluation(IndexArchive(index), account_column)
            rows = Rows(evaluation.figures(_many(columns)))
            rows.headline = write_evaluation(Path(out), evaluation, rows) if out else ""
            return rows

    def share_hits(
        self,
        person: str,
        page: File,
        calls: File | Iterable[File] = (),
        columns: Iterable[str] = (),
        *,
        known: Annotated[str, "the recording to play as the known voice, or none; by default the longest"] = "",
    ) -> int:
        """Write one page with a person's hits in some calls, or else their confirmed ones. Return how many it has.

        For a `person` such as "account=AC123", they are calls on that account.
        """
        return share_hits(self.directory, person, Path(page), _many(calls), _many(columns), known)

    @one_blas_thread()
    def mark(
        self,
        marks: File | Iterable[File | tuple[str, str, bool | None]],
        force: Annotated[bool, "keep marks even if they seem to have been made for another voice"] = False,
        *,
        by: options.By = "",
        reason: options.Reason = "",
    ) -> int:
        """Keep the marks of CSV files, or (person, file, confirmed) triples, in which None takes a mark back."""
        index, found = self.directory, list[Mark]()
        for each in [marks] if isinstance(marks, str | os.PathLike) else marks:
            if isinstance(each, str | os.PathLike):
                found += [mark for sheet in with_later_downloads(index, Path(each)) for mark in read_marks(sheet)]
            else:
                found.append(Mark(*each))
        return keep_marks(index, found, force, Signature(by, reason))

    def forget(
        self,
        *,
        people: str | Iterable[str] = (),
        calls: File | Iterable[File] = (),
        before: Annotated[Day, "remove the calls and enrolment recordings that are older than this"] = None,
        day_first: options.DayFirst = None,
        date_column: options.DateColumn = "",
        file_times: options.FileTimes = False,
        listed: _IfListed = "stop",
        dry_run: _DryRun = False,
        where: Annotated[str, "remove the calls that have a value in a column of the metadata: account=AC123"] = "",
        results: Annotated[bool | None, "false leaves earlier results as they are"] = True,
        by: options.By = "",
        reason: options.Reason = "",
    ) -> Forgotten:
        """Remove people, calls (by name, path or folder), those before a date, or those `where` "account=AC123"."""
        dates = DateOptions(date_column, day_first, file_times)
        asked = _many(people), _many(calls), before, dates, listed, where, results is not False
        return forgetting.forget(self.directory, forgetting.Request(*asked, Signature(by, reason)), dry_run)

    def opt_out(
        self,
        where: str,
        *,
        listed: _IfListed = "stop",
        dry_run: _DryRun = False,
        by: options.By = "",
        reason: options.Reason = "",
    ) -> Forgotten:
        """Forget the calls `where` "account=AC123", and from now on neither analyse nor check such calls."""
        request = forgetting.Request(listed=listed, where=where, signature=Signature(by, reason), opts_out=True)
        parse_condition(self.directory, where)
        return forgetting.forget(self.directory, request, dry_run)

    def undo_opt_out(self, where: str, *, by: str = "", reason: str = "") -> None:
        forgetting.undo_opt_out(self.directory, where, Signature(by, reason))

    def repair(
        self, force: Annotated[bool, "drop the calls whose vectors are damaged and whose audio is gone"] = False
    ) -> Added:
        """Analyse again the calls whose stored analysis is missing or damaged."""
        with self.directory.writing():
            rebuilding.begin_repair(self.directory, force)
            return self._analyse_all(self.directory)

    def change_system(self, system: File, folder: File, *, by: options.By = "", reason: options.Reason = "") -> Added:
        """Make an index in another folder with all that this one holds, analysed by another system."""
        move = Move(self.directory, Path(folder), os.fspath(system), Signature(by, reason))
        with closing(move.new):
            return move.finish(self._analyse_all)

    def compare(self, first: File, second: File, costs: DecisionOptions | None = None) -> Comparison:
        """Say whether two recordings share a voice, with the index's calls as the strangers. Neither is added."""
        return compare(self.directory.system, Path(first), Path(second), costs, self.directory)

    def files(self) -> list[ListedFile]:
        with self.directory.reading():
            return list(listing.list_files(self.directory))

    def people(self) -> list[ListedPerson]:
        with self.directory.reading():
            return list(listing.list_people(self.directory))

    def history(self) -> list[Happened]:
        with self.directory.reading():
            return list(list_history(self.directory))

    def opt_outs(self) -> list[OptOut]:
        return self.directory.opt_outs.all()

    def _analyse_all(self, index: IndexDir) -> Added:
        return adding.finish(index, Listing(index.files.totals().files), self._launcher)


def _path(out: File | None) -> Path | None:
    return None if out is None else Path(out)


def _many(given: File | Iterable[File]) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]
