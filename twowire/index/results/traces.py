"""What to look for in results, once calls and people are forgotten."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from twowire.index.calls.conditions import Condition
from twowire.index.calls.metadata import column_of, values_of
from twowire.index.catalogue.files import Name
from twowire.index.catalogue.records import AudioFile, EnrollmentFile, Listed, SearchedFile
from twowire.index.directory import IndexDir


@dataclass(frozen=True)
class Traces:
    """All the `names` that the searched files ever had, the `sources` that people were enrolled from, and the `people`.

    Results also lose whatever meets `where`, though it left the index earlier, unless it has a name that is `kept`.
    """

    files: Sequence[SearchedFile] = ()
    names: Sequence[Name] = ()
    sources: Sequence[AudioFile] = ()
    people: Collection[str] = ()
    where: Condition | None = None
    kept: Collection[str] = ()

    @classmethod
    def of(
        cls, index: IndexDir, gone: Sequence[AudioFile], where: Condition | None, kept: Sequence[AudioFile]
    ) -> "Traces":
        """Call it while the index still has the audio."""
        files = [each for each in gone if isinstance(each, SearchedFile)]
        names = [name for file in files for name in index.former.of(file)]
        sources = [each for each in gone if not isinstance(each, SearchedFile)]
        return cls(files, names, sources, (), where, {each.name for each in kept})

    def with_people(self, index: IndexDir, people: Sequence[Listed], sources: Sequence[EnrollmentFile]) -> "Traces":
        """Add people who have just gone, with those of everyone's former `sources` that only they had."""
        numbers = {person.id for person in people}
        own = [each for each in sources if each.person in numbers and not index.audio.holding([each.digest])]
        return replace(self, people={person.name for person in people}, sources=[*self.sources, *own])

    @property
    def digests(self) -> set[str]:
        return {each.digest for own in (self.names, self.sources) for each in own} - {""}

    @property
    def keys(self) -> set[str]:
        """Those of the calls, under each digest that they had."""
        options = {file.options for file in self.files}
        return {own.key(each.digest) for each in self.names for own in options} | {x.key for x in self.sources}

    @property
    def first_added(self) -> float:
        """No result from before this time can hold any of it."""
        return (
            0
            if self.sources or self.people
            else min((x.since for x in self.names), default=0 if self.where else math.inf)
        )

    def names_between(self, first: float, last: float) -> set[str]:
        """Return what results of some time called the files."""
        return {each.name for each in self.names if each.since <= last and first <= each.until}

    def words(self, index: IndexDir) -> Iterator[str]:
        """Yield what someone may have typed of them: their names, and the accounts that have no call left."""
        for name in (each.name for own in (self.names, self.sources) for each in own):
            yield from (name, PurePath(name).name)
            yield from [stem] if len(stem := PurePath(name).stem) > 3 else []
        yield from [self.where.value] if self.where else []
        column = column_of(index, "account")
        accounts = {account for file in self.files for account in values_of(file.metadata.get(column))}
        yield from (account for account in accounts if not index.files.having(column, account, 1))
