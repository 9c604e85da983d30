"""The call index as the API offers it. The steps are made of the same functions."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Self

from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index import adding, adding_people, analysing, forgetting, listing, rebuilding, results
from twowire.index.account_results import write_accounts
from twowire.index.accounts import Accounts, Caller
from twowire.index.adding import Added
from twowire.index.ageing import DateOptions
from twowire.index.analysing import BATCH_SIZE
from twowire.index.catalogue import Catalogue
from twowire.index.checking import About, Checked, Checker, add_checked
from twowire.index.comparing import Comparison, compare
from twowire.index.dates import parse_moment
from twowire.index.forgetting import Forgotten, IfListed
from twowire.index.link_results import write_links
from twowire.index.linking import Link, Links
from twowire.index.listing import ListedFile, ListedPerson
from twowire.index.marks import Mark, read_marks, store_marks
from twowire.index.metadata import Sheet
from twowire.index.questions import Here
from twowire.index.records import AudioOptions
from twowire.index.scope import Day, Scope
from twowire.index.search import MAX_ROWS, Row, Search
from twowire.index.search_results import write_search
from twowire.index.sharing import share_hits
from twowire.index.sources import from_files, from_group
from twowire.index.tidying import tidy
from twowire.io.places import BinaryFile
from twowire.reports.review import AUDIO_HOURS
from twowire.system import File
from twowire.threads import one_blas_thread


class Index:
    """The index in a folder. If it is not there, it is made with `system`, by default `neural` if that is available."""

    def __init__(self, folder: File, system: File = "", create: bool = True) -> None:
        self._catalogue = Catalogue(Path(folder), os.fspath(system), create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._catalogue.close()

    def add_calls(
        self,
        folder: File,
        metadata: File | None = None,
        channel: int | str = "auto",
        forgotten: bool = False,
        *,
        file_column: str = "",
        date_column: str = "",
        agent_column: str = "",
        account_column: str = "",
        agent_channel: int | str = "",
        batch_size: int = BATCH_SIZE,
    ) -> Added:
        """Analyse what is new in a folder, on this machine."""
        sheet = Sheet(Path(metadata), file_column, date_column, agent_column, account_column) if metadata else None
        with self._catalogue.writing():
            adding.begin(
                self._catalogue, Path(folder), sheet, str(channel), forgotten, agent_channel=str(agent_channel)
            )
            return _finish(self._catalogue, batch_size)

    @one_blas_thread()
    def add_person(
        self,
        name: str,
        recordings: File | Iterable[File],
        *,
        at: float | str | None = None,
        voice: str = "",
        summed: bool = True,
        ignore: bool = False,
        gender: str = "any",
        channel: int | str = "auto",
        forgotten: bool = False,
    ) -> ListedPerson:
        """Enrol from files, folders and indexed calls, or add them. With `voice`, the one file is a voices.csv."""
        catalogue, paths = self._catalogue, [os.fspath(path) for path in _many(recordings)]
        if not paths or (voice and (len(paths) > 1 or at is not None)):
            raise InputError("give at least one recording; or, with a voice, its voices.csv and nothing else")
        with catalogue.writing():
            if voice:
                sources = from_group(catalogue, Path(paths[0]), voice)
            else:
                sources = from_files(catalogue, paths, AudioOptions(str(channel), summed), at)
            person = adding_people.add_person(catalogue, name, sources, gender, ignore, forgotten)
            tidy(catalogue)
            return listing.list_person(catalogue, person)

    def search(
        self,
        out: File | None = None,
        since: date | str | None = None,
        costs: DecisionOptions | None = None,
        max_rows: int = MAX_ROWS,
        *,
        new: bool = False,
        from_date: Day = None,
        to_date: Day = None,
        date_column: str = "",
        day_first: bool | None = None,
        file_times: bool = False,
    ) -> list[Row]:
        """Return the rows of matches.csv. With `out`, write it and the report there."""
        with results.answering(self._catalogue, folder := _path(out)):
            scope = Scope.of(
                self._catalogue, since, from_date, to_date, DateOptions(date_column, day_first, file_times)
            )
            search = Search(Here(self._catalogue), costs, scope, max_rows, only_new=new)
            if folder:
                write_search(folder, search, AUDIO_HOURS)
            rows = list(search.rows())
        search.note_shown()
        return rows

    def link(
        self, out: File | None = None, since: Day = None, agent_column: str = "", account_column: str = ""
    ) -> list[Link]:
        """Return the rows of voices.csv and agent_voices.csv. With `out`, write them and the report there."""
        with results.answering(self._catalogue, folder := _path(out)):
            links = Links(Here(self._catalogue, agent_column), parse_moment(since), account_column)
            if folder:
                write_links(folder, links, AUDIO_HOURS)
            return [row for _, row in links.rows()]

    def check_accounts(self, out: File | None = None, since: Day = None, account_column: str = "") -> list[Caller]:
        """Return the rows of accounts.csv. With `out`, write it and the report there."""
        with results.answering(self._catalogue, folder := _path(out)):
            accounts = Accounts(Here(self._catalogue), parse_moment(since), account_column)
            if folder:
                write_accounts(folder, accounts, AUDIO_HOURS)
            return list(accounts.rows())

    @one_blas_thread()
    def check_call(
        self,
        file: File,
        account: str = "",
        *,
        agent: str = "",
        add: bool = False,
        channel: int | str = "auto",
        account_column: str = "",
        costs: DecisionOptions | None = None,
    ) -> list[Checked]:
        """Check a call against the list, and against the usual voice of an `account`. Only with `add` is it indexed."""
        about = About(account, agent, str(channel), account_column)
        lines = Checker(self._catalogue, about, costs).check(Path(file))
        if add:
            add_checked(self._catalogue, [Path(file)], about)
        return lines

    def check_stream(
        self,
        stream: BinaryFile,
        account: str = "",
        *,
        raw_format: str = "",
        agent: str = "",
        channel: int | str = "auto",
        account_column: str = "",
        costs: DecisionOptions | None = None,
    ) -> Iterator[Checked]:
        """Listen to a call as it arrives, as WAV or in a `raw_format`, and yield a line whenever an answer changes."""
        return Checker(self._catalogue, About(account, agent, str(channel), account_column), costs).listen(
            stream, raw_format
        )

    def share_hits(
        self, person: str, page: File, calls: File | Iterable[File] = (), columns: Iterable[str] = ()
    ) -> int:
        """Write one page with a person's hits in some calls, or else their confirmed ones. Return how many it has."""
        return share_hits(
            self._catalogue, person, Path(page), [os.fspath(each) for each in _many(calls)], [*map(str, _many(columns))]
        )

    @one_blas_thread()
    def mark(self, marks: File | Iterable[tuple[str, str, bool | None]], force: bool = False) -> int:
        """Keep the marks of a CSV file, or (person, file, confirmed) triples, in which None takes a mark back."""
        if isinstance(marks, str | os.PathLike):
            return store_marks(self._catalogue, list(read_marks(Path(marks))), force)
        return store_marks(self._catalogue, [Mark(*mark) for mark in marks])

    def forget(
        self,
        *,
        people: str | Iterable[str] = (),
        calls: File | Iterable[File] = (),
        before: date | str | None = None,
        day_first: bool | None = None,
        date_column: str = "",
        file_times: bool = False,
        listed: IfListed = "stop",
        dry_run: bool = False,
        where: str = "",
        results: bool | None = None,
    ) -> Forgotten:
        """Remove people, calls (by name, path or folder), those before a date, or those `where` "account=AC123"."""
        names, paths = ([os.fspath(each) for each in _many(given)] for given in (people, calls))
        request = forgetting.Request(
            names, paths, before, DateOptions(date_column, day_first, file_times), listed, where, results
        )
        return forgetting.forget(self._catalogue, request, dry_run)

    def repair(self) -> Added:
        """Analyse again the calls whose stored analysis is missing or damaged."""
        with self._catalogue.writing():
            rebuilding.begin_repair(self._catalogue)
            return _finish(self._catalogue)

    def change_system(self, system: File, folder: File) -> Added:
        """Make an index in another folder with all that this one holds, analysed by another system."""
        with closing(rebuilding.begin_move(self._catalogue, Path(folder), os.fspath(system))) as new, new.writing():
            return _finish(new)

    def compare(self, first: File, second: File, costs: DecisionOptions | None = None) -> Comparison:
        """Say whether two recordings share a voice, with the index's calls as the strangers. Neither is added."""
        return compare(self._catalogue.system, Path(first), Path(second), costs, self._catalogue)

    def files(self) -> list[ListedFile]:
        with self._catalogue.reading():
            return list(listing.list_files(self._catalogue))

    def people(self) -> list[ListedPerson]:
        with self._catalogue.reading():
            return list(listing.list_people(self._catalogue))


def _finish(catalogue: Catalogue, batch_size: int = BATCH_SIZE) -> Added:
    analysing.analyse_waiting(catalogue, batch_size)
    return adding.end(catalogue)


def _path(out: File | None) -> Path | None:
    return None if out is None else Path(out)


def _many(given: File | Iterable[File]) -> list[File]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
