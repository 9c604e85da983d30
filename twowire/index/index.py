"""The call index as the API offers it. The steps are made of the same functions."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Self

from twowire.errors import InputError
from twowire.evaluation.detection import DecisionOptions
from twowire.index import adding, files, forgetting, listing, people, results, shards
from twowire.index.adding import Added
from twowire.index.catalogue import Catalogue
from twowire.index.comparing import Comparison, compare
from twowire.index.files import Hearing
from twowire.index.forgetting import Forgotten
from twowire.index.linking import Link, Links
from twowire.index.listing import ListedFile, ListedPerson
from twowire.index.marks import Mark, read_marks, store_marks
from twowire.index.metadata import parse_moment
from twowire.index.search import MAX_ROWS, SHORTLIST, Row, Search
from twowire.index.sources import from_files, from_group
from twowire.reports.search_report import AUDIO_HOURS
from twowire.system import File

CALLS_IN_A_COMMIT = 200


class Index:
    """The index in a folder, which is made if it is not there. `system` is needed only then; it defaults to starter."""

    def __init__(self, folder: File, system: File = "", create: bool = True) -> None:
        self._catalogue = Catalogue(Path(folder), os.fspath(system), create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._catalogue.close()

    def add_calls(
        self, folder: File, metadata: File | None = None, channel: int | str = "auto", forgotten: bool = False
    ) -> Added:
        """Analyse what is new in a folder, in this process."""
        catalogue, hearing = self._catalogue, Hearing(str(channel))
        with catalogue.writing():
            adding.begin(catalogue, Path(folder), Path(metadata) if metadata else None, hearing.channel, forgotten)
            while paths := files.waiting(catalogue, hearing.channel, CALLS_IN_A_COMMIT):
                known = shards.read_repeats(catalogue)
                files.commit(catalogue, *files.analyse(catalogue.system, paths, hearing, known, remember=True))
            return adding.end(catalogue)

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
    ) -> ListedPerson:
        """Enrol from files and folders, or add them to a person's. With `voice`, the one file is a voices.csv."""
        catalogue, paths = self._catalogue, [Path(path) for path in _many(recordings)]
        if not paths or (voice and (len(paths) > 1 or at is not None)):
            raise InputError("give at least one recording; or, with a voice, its voices.csv and nothing else")
        with catalogue.writing():
            if voice:
                sources = from_group(catalogue, paths[0], voice)
            else:
                sources = from_files(catalogue, paths, Hearing(str(channel), summed), at)
            people.add_person(catalogue, name, sources, gender, ignore)
            shards.tidy(catalogue)
            return next(person for person in self.people() if person.person == name)

    def search(
        self,
        out: File | None = None,
        since: date | str | None = None,
        costs: DecisionOptions = DecisionOptions(),
        max_rows: int = MAX_ROWS,
        shortlist: int = SHORTLIST,
    ) -> list[Row]:
        """Return the rows of matches.csv. With `out`, write it and the report there."""
        with self._catalogue.reading():
            search = Search(self._catalogue, costs, parse_moment(since), max_rows, shortlist)
            if out is not None:
                results.write_search(Path(out), search, AUDIO_HOURS)
            return list(search.rows())

    def link(self, out: File | None = None, since: date | str | None = None, agent_column: str = "") -> list[Link]:
        """Return the rows of voices.csv and agent_voices.csv. With `out`, write them and the report there."""
        with self._catalogue.reading():
            links = Links(self._catalogue, parse_moment(since), agent_column)
            if out is not None:
                results.write_links(Path(out), links, AUDIO_HOURS)
            return [row for _, row in links.rows()]

    def mark(self, marks: File | Iterable[tuple[str, str, bool | None]]) -> int:
        """Keep the marks of a CSV file, or (person, file, confirmed) triples, in which None takes a mark back."""
        if isinstance(marks, str | os.PathLike):
            return store_marks(self._catalogue, list(read_marks(Path(marks))))
        return store_marks(self._catalogue, [Mark(*mark) for mark in marks])

    def forget(
        self,
        *,
        people: str | Iterable[str] = (),
        calls: File | Iterable[File] = (),
        before: date | str | None = None,
        day_first: bool | None = None,
    ) -> Forgotten:
        """Remove people, calls (by name, path or folder), or the calls before a date."""
        names, paths = ([os.fspath(each) for each in _many(given)] for given in (people, calls))
        return forgetting.forget(self._catalogue, names, paths, before, day_first)

    def compare(self, first: File, second: File, costs: DecisionOptions = DecisionOptions()) -> Comparison:
        """Say whether two recordings share a voice, with the index's calls as the strangers. Neither is added."""
        return compare(self._catalogue.system, Path(first), Path(second), costs, self._catalogue)

    def files(self) -> list[ListedFile]:
        with self._catalogue.reading():
            return list(listing.list_files(self._catalogue))

    def people(self) -> list[ListedPerson]:
        with self._catalogue.reading():
            return list(listing.list_people(self._catalogue))


def _many(given: File | Iterable[File]) -> list[File]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
