"""The catalogue of an index: which audio, people and marks there are. All of twowire's SQL is in this package.

The catalogue alone says what an index holds: a sides directory counts only once a transaction names it. One writer at
a time holds the index's lock. A commit waits until nobody reads, so a directory that it has dropped can be deleted at
once. Readers wait only for the commit itself. The journal is SQLite's default one, which keeps no deleted row.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path

from twowire.errors import InputError
from twowire.index.catalogue import migration, schema
from twowire.index.catalogue.calls import Calls, Replays, Shards
from twowire.index.catalogue.database import Database
from twowire.index.catalogue.files import Audio, Files, FormerNames, Sources
from twowire.index.catalogue.history import Events, OptOuts
from twowire.index.catalogue.notes import Learnt, Settings
from twowire.index.catalogue.people import Marks, People, Verdicts
from twowire.index.catalogue.readers import Readers
from twowire.index.folder import CATALOGUE, READERS


class Catalogue:
    """The SQLite file at `path`, with an attribute for each subject. Messages call its index as it was `given`."""

    def __init__(self, path: Path, given: Path) -> None:
        self.given, self._database = given, (database := Database(path, given))
        self.files, self.sources, self.audio = Files(database), Sources(database), Audio(database)
        self.calls, self.shards, self.replays = Calls(database), Shards(database), Replays(database)
        self.people, self.marks, self.verdicts = People(database), Marks(database), Verdicts(database)
        self.settings, self.learnt = Settings(database), Learnt(database)
        self.events, self.opt_outs, self.former = Events(database), OptOuts(database), FormerNames(database)

    @property
    def is_writable(self) -> bool:
        return self._database.is_writable

    @cached_property
    def readers(self) -> Readers:
        return Readers(self._database.folder / READERS, self.given, self.is_writable)

    def close(self) -> None:
        if "readers" in vars(self):
            self.readers.close()
        self._database.connection.close()

    def reading(self) -> AbstractContextManager[None]:
        """See one state of the index throughout. A writer goes on analysing, but waits to commit."""
        return self._database.reading()

    def undo(self) -> None:
        """Take back all that was done since the transaction began, and end it."""
        self._database.connection.rollback()

    def vacuum(self) -> None:
        """Write the file anew, so that no unused corner of a page keeps a deleted row."""
        with self._database.readers(alone=True):
            self._database.run("VACUUM")

    def require_sound(self) -> None:
        with self.reading():
            if self._database.value("PRAGMA quick_check(1)") != "ok":
                raise InputError(f"{self.given / CATALOGUE}: damaged; restore it from a copy")

    def copy_into(self, other: "Catalogue") -> None:
        """Replace all that another catalogue holds. It gets no shards."""
        with self.reading(), other._database.readers(alone=True):
            self._database.connection.backup(other._database.connection)

    def take_analyses(self, other: "Catalogue") -> None:
        """Adopt another catalogue's shards, and give each file its call in them. This one must have none."""
        with other.reading(), self._changing():
            for table in "shards", "calls":
                for row in other._database.run(f"SELECT * FROM {table}"):
                    self._database.run(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)
            for table in "files", "sources":
                self._database.run(f"UPDATE {table} SET call = (SELECT id FROM calls WHERE key = {table}.key)")
            self._database.run("INSERT INTO maybe_unused SELECT id FROM calls")

    def _changing(self) -> AbstractContextManager[None]:
        return self._database.changing()

    def _create(self) -> None:
        """Make the tables in a new file, which nobody else can see yet."""
        self._database.run("PRAGMA journal_mode = MEMORY")
        with self._changing():
            schema.create_tables(self._database)
            schema.create_indexes(self._database)

    def _prepare(self, as_the_writer: AbstractContextManager[None]) -> None:
        """Bring an earlier version up to date: on the disk or, if that cannot be written, in memory."""
        with self._database.explained():
            if self._version() < schema.VERSION:
                if not (is_writable := self._database.is_writable):
                    self._database.move_to_memory()
                with as_the_writer if is_writable else nullcontext(), self._changing():
                    if (version := self._version()) < schema.VERSION:  # unless another run was first
                        migration.migrate(self._database, version, self.readers)
            self._database.run("PRAGMA foreign_keys = ON")

    def _version(self) -> int:
        version = self._database.value("PRAGMA user_version")
        if version > schema.VERSION:
            raise InputError(f"{self.given}: format version {version} needs a newer twowire")
        if version == 2:
            raise InputError(f"{self.given}: format version 2 was never released; index into a new folder")
        if not version:
            raise InputError(
                f"{self.given / CATALOGUE}: empty, so the index's people, marks and metadata are missing; "
                "restore it from a copy, or index into a new folder"
            )
        return int(version)
