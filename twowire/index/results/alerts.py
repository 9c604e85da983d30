"""Alerts: the hits, and the calls with another voice than their account's. Each reader is shown each of them once."""

from pathlib import Path
from typing import Literal

from twowire.errors import InputError
from twowire.index.catalogue.hashes import Alert
from twowire.index.catalogue.readers import DEFAULT_READER
from twowire.index.directory import IndexDir
from twowire.reports.wording import count

PYTHON_READER = "python"


def alert_of(index: IndexDir, kind: Literal["person", "account"], name: str, digest: str) -> Alert:
    """An alert stays the same when its file is renamed, copied or saved again."""
    return Alert.of(kind, name, index.former.first_digest(digest))


class Place:
    """How far a reader has got. New alerts are to be written as the file `sheet`, or else only returned to a program.

    What that sheet shows now stays in it, since nobody may have read it yet.
    """

    def __init__(self, index: IndexDir, reader: str, sheet: Path | None) -> None:
        self._index, self._reader = index, reader or (DEFAULT_READER if sheet else PYTHON_READER)
        self._moves, self._sheet = bool(sheet or not reader), sheet.resolve() if sheet else Path()
        if sheet and not sheet.exists():
            index.readers.release(self._sheet, self._reader)
        self._shown, self._new = index.readers.shown(self._reader), list[tuple[Alert, bool]]()
        self.carried = 0

    @classmethod
    def of(cls, index: IndexDir, new: bool, reader: str, sheet: Path | None) -> "Place | None":
        if reader and not (new and reader.isprintable()):
            raise InputError("--reader takes a printable name, and needs --new true")
        return cls(index, reader, sheet) if new else None

    def has_shown(self, alert: Alert) -> bool:
        return alert in self._shown

    def shows(self, alert: Alert, is_sure: bool) -> bool:
        was_sure, sheet = self._shown.get(alert, (-1, None))
        if is_sure > was_sure:
            self._new.append((alert, is_sure))
            return True
        self.carried += (is_there := sheet == self._sheet != Path())
        return is_there

    def remark(self) -> str:
        return f" That includes {count(self.carried, 'row')} that this folder had already." * bool(self.carried)

    def move_on(self) -> None:
        """Call it once the alerts have been written."""
        if self._moves:
            self._index.readers.note_shown(self._reader, self._new, self._sheet)
