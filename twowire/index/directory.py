"""An open index: its catalogue, the system that it was made with, and the lock that its one writer holds."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path

from twowire.errors import InputError
from twowire.index import folder as layout
from twowire.index.catalogue import Catalogue
from twowire.io import locks
from twowire.reports.wording import made_by
from twowire.storage.provided import Default, choose_default
from twowire.storage.system_dir import SystemDir


class IndexDir(Catalogue):
    """The index in a `folder`. `system` is where the one that made it now is, if that has moved."""

    def __init__(self, folder: Path, system: str = "", draft: Path | None = None) -> None:
        given = folder if draft else layout.find(folder)
        self.folder, self._system_name, self._is_writer = given.absolute(), system, bool(draft)
        super().__init__(draft or self.folder / layout.CATALOGUE, given)
        if draft:
            self._create()
        else:
            self._prepare(self.writing())

    @classmethod
    def make(cls, folder: Path, system: str = "", fill: Callable[["IndexDir"], None] | None = None) -> "IndexDir":
        """Open an index, which is first made with a `system` if it is not there.

        A new one is empty, unless it is given a function to `fill` it, which runs before anyone else can see it.
        """
        if system:
            SystemDir(system)  # a wrong name must leave no folder behind
        layout.prepare(folder)
        if not (path := folder / layout.CATALOGUE).exists():
            chosen = Default(system) if system else choose_default()
            with _lock(folder):
                if not path.exists():  # unless another run was first
                    # It gets its name only when it is whole, so an empty catalogue always means damage.
                    (draft := folder / layout.LOGS / layout.CATALOGUE).unlink(missing_ok=True)
                    draft.touch(0o600)
                    with closing(cls(folder, draft=draft)) as new:
                        new.set_system(*chosen)
                        if fill:
                            fill(new)
                    draft.rename(path)
        index = cls(folder, system)
        if system and (place := _place_of(system, index.system)) != index.settings.get("system"):
            with index.changing():
                index.settings.set("system", place)
        return index

    @cached_property
    def system(self) -> SystemDir:
        name, wanted = self._system_name or self.settings.get("system"), self.settings.get("system_id")
        try:
            system = SystemDir(name)
        except InputError as error:
            advice = "" if self._system_name else "; if the index's system has moved, index any folder with --system"
            raise InputError(f"{error}{advice}") from error
        system.adapt_to(wanted)
        if system.id != wanted:
            raise InputError(
                f"{self.given}: made with another system ({wanted}) than {name}; "
                "steps/change_system.sh moves an index to another"
            )
        return system

    @property
    def made_by(self) -> str:
        return made_by(self.settings.get("system"), self.settings.get("system_id"))

    def answering(self, alone: bool = False) -> AbstractContextManager[None]:
        """Write results beside others who do; or wait to be `alone`, to erase from them."""
        lock = self.folder / layout.RESULTS_LOCK
        return locks.among_readers(lock, self.given, alone) if self.is_writable else nullcontext()

    def set_system(self, name: str, caveat: str = "") -> None:
        """Call it only when the index has no calls. A `caveat` goes into its reports."""
        self.system, self._system_name = SystemDir(name), name
        self.settings.set("caveat", caveat)
        self.settings.set("system_id", self.system.id)
        self.settings.set("system", _place_of(name, self.system))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wait to be the only writer."""
        with self._database.explained():
            if self._is_writer:
                yield
                return
            with _lock(self.given, self.folder):
                self._is_writer = True
                try:
                    yield
                finally:
                    self._is_writer = False

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Make changes that happen whole or not at all."""
        with self.writing(), self._changing():
            yield


def _lock(given: Path, folder: Path | None = None) -> AbstractContextManager[None]:
    lock = (folder or given) / layout.LOCK
    lock.parent.mkdir(0o700, exist_ok=True)
    lock.touch(0o600)
    return locks.holding(lock, given)


def _place_of(name: str, system: SystemDir) -> str:
    """A provided system is kept by its name, and any other by where it now is."""
    return str(system.path.absolute()) if system.path == Path(name) else name
