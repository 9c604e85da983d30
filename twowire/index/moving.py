"""Moving an index to another system. The old one stays in use meanwhile, and the new one catches up with it."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path

from twowire.diarization.repeats import Repeats
from twowire.errors import InputError
from twowire.index.calls import fingerprints, rebuilding
from twowire.index.calls.adding import Added
from twowire.index.directory import IndexDir
from twowire.index.folder import CATALOGUE, LOGS, clear_batch
from twowire.index.history import Signature, record
from twowire.index.tidying import tidy
from twowire.storage import repeats
from twowire.storage.system_dir import SystemDir


class Move:
    """Opens the `new` index, which is a copy of the `old` one's catalogue unless an earlier run has made it."""

    def __init__(self, old: IndexDir, folder: Path, system: str, signature: Signature) -> None:
        self._old, self._system, self._signature = old, system, signature
        self._origin = [str(old.folder.resolve()), SystemDir(system).id]
        is_new = not (folder / CATALOGUE).exists()
        self.new = IndexDir.make(folder, system if is_new else "", self._fill)
        if self.new.settings.get("moved_from") != self._origin:
            raise InputError(f"{folder}: already an index; name a new folder")

    def finish(self, analyse: Callable[[IndexDir], Added]) -> Added:
        """Only for the last changes are the old index's writers kept waiting."""
        old, new = self._old, self.new
        with new.writing():
            self._catch_up()
            with new.changing():
                if not (new.folder / repeats.FILE).exists():
                    fingerprints.write_repeats(new, Repeats(fingerprints.read_repeats(old).recordings))
                new.audio.try_again()
            added = analyse(new)
            with old.writing() if old.is_writable else nullcontext():
                if self._catch_up():
                    more = analyse(new)
                    added = more._replace(analysed=added.analysed + more.analysed)
                new.readers.take_over(old.readers, old.folder.resolve(), new.folder.resolve())
        return added

    def _fill(self, draft: IndexDir) -> None:
        old, (old_place, new_place) = self._old, (str(each.folder.resolve()) for each in (self._old, draft))
        if old.is_writable and new_place not in (others := old.settings.get("other_indexes", [])):
            with old.changing():
                old.settings.set("other_indexes", [*others, new_place])
        with old.reading():
            old.copy_into(draft)
            copied = _revision(old)
        with draft.changing():
            earlier = draft.settings.get("system_id")
            rebuilding.change_system(draft, self._system)
            record(draft, self._signature, "changed system", detail=f"from {earlier}")
            draft.settings.set(
                "other_indexes", sorted({*draft.settings.get("other_indexes", []), old_place} - {new_place})
            )
            draft.settings.set("moved_from", self._origin)
            draft.settings.set("moved_at", [copied, _revision(draft)])

    def _catch_up(self) -> bool:
        """If the old index has changed, copy it again and keep the analyses. Say whether it had."""
        new = self.new
        copied, own = new.settings.get("moved_at")
        if copied == _revision(self._old):
            return False
        if own != _revision(new):
            raise InputError(f"{new.given}: already an index, with changes of its own; name a new folder")
        (path := new.folder / LOGS / CATALOGUE).unlink(missing_ok=True)
        path.touch(0o600)
        with closing(IndexDir(new.folder, draft=path)) as draft:
            self._fill(draft)
            draft.take_analyses(new)
            draft.vacuum()
            draft.copy_into(new)
        path.unlink()
        clear_batch(new.folder)
        tidy(new, thoroughly=True)
        new.vacuum()
        return True


def _revision(index: IndexDir) -> list[int]:
    """Every change to the people or the marks is an event, and every change to the files part of a listing."""
    return [index.events.last(), index.settings.get("listed_to_the_end", 0)]
