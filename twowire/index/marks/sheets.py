"""Reading marks: from what a page saves, or from a sheet of results to which a column `mark` was added."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from twowire.errors import InputError, blame
from twowire.index.calls.dates import parse_moment
from twowire.index.calls.metadata import FILE_COLUMN
from twowire.index.directory import IndexDir
from twowire.io.content import digest
from twowire.io.sheets.reading import read_table
from twowire.reports.review import OTHERS_IN_A_MARK
from twowire.reports.stretches import parse_time

Kind = Literal["person", "voice", "account"]
_KINDS: Sequence[Kind] = "person", "voice", "account"  # a sheet of the first two may have the call log's accounts too
_VERDICTS = {
    **dict.fromkeys(("confirmed", "confirm", "yes", "y", "true"), True),
    **dict.fromkeys(("rejected", "reject", "no", "n", "false"), False),
    "clear": None,
    "listed": None,
}


class Heard(NamedTuple):
    """A voice that speaks `at` a second of some audio. A page gives the audio's id, and a sheet the `file`'s name."""

    file: str
    audio: str
    at: float


class Mark(NamedTuple):
    """Whether a call has the `subject`, which is of some `kind`. `confirmed` is None to take a mark back.

    Without a time `at`, the side most like the subject is meant. A page adds the time at which the mark was `made`, and
    the ids of the `audio` and of a person's `voice`, which stay valid if a name is reused. A linked voice, or an
    account's usual one, is heard in some `others`. With a `name`, it is no mark but a request to list that voice.
    """

    subject: str
    file: str
    confirmed: bool | None
    at: float | None = None
    audio: str = ""
    voice: str = ""
    origin: str = ""
    reviewer: str = ""
    comment: str = ""
    kind: Kind = "person"
    made: float = 0
    others: tuple[Heard, ...] = ()
    name: str = ""

    def blaming(self) -> AbstractContextManager[None]:
        return blame(self.origin.removesuffix(": ")) if self.origin else nullcontext()


def index_id(index: IndexDir) -> str:
    """Return the word by which a page's marks say which index they are for."""
    return "i" + digest([os.fsencode(index.folder.resolve())])[:10]


def with_later_downloads(index: IndexDir, sheet: Path) -> list[Path]:
    """Return a sheet and those that a browser saved under its name with a number added, if they are this index's."""
    numbered = re.compile(rf"{re.escape(sheet.stem)}( ?\(\d+\)|-\d+){re.escape(sheet.suffix)}")
    found = [sheet]
    for path in sorted(each for each in sheet.parent.glob("*") if numbered.fullmatch(each.name)):
        with suppress(InputError):  # it is some other table
            if any(cells["twowire_index"] == index_id(index) for _, cells in read_table(path, "twowire_index")):
                found.append(path)
    return found


def read_marks(sheet: Path) -> Iterator[Mark]:
    """A row with no mark is passed over."""
    marks, members = [], defaultdict[str, list[Heard]](list)
    for line, given in read_table(sheet, FILE_COLUMN, "mark|verdict"):
        cells = defaultdict(str, {name.lower(): cell for name, cell in given.items()})
        with blame(origin := f"{sheet}, line {line}"):
            if not (kind := next((x for x in _KINDS if x in cells), None)):
                raise InputError("the sheet needs a column person, account or voice, to say whom the mark is about")
            if cells["mark"]:
                marks.append(_mark(cells, kind, f"{origin}: "))
            is_member = kind == "voice" and _VERDICTS.get(cells["mark"].lower(), True)
            if is_member and (starts := cells["start_times"].split()):
                members[cells["voice"]].append(Heard(cells["file"], "", parse_time(starts[0])))
    for mark in marks:
        others = [each for each in members.get(mark.subject, ()) if each.file != mark.file]
        yield mark._replace(others=mark.others or tuple(others[:OTHERS_IN_A_MARK]))


def _mark(cells: dict[str, str], kind: Kind, origin: str) -> Mark:
    word, name = cells["mark"].lower(), cells["twowire_name"]
    if word not in _VERDICTS or (word == "listed") != bool(name):
        raise InputError(f"the mark must be confirmed, rejected or clear, not '{cells['mark']}'")
    times = [*map(parse_time, (cells["at"] or cells["start_times"] * (kind == "voice")).split()[:1])]
    if kind == "voice" and not times:
        raise InputError("a mark for a voice needs the column start_times, or a time `at` which it speaks")
    others = (each.partition("@") for each in cells["twowire_others"].lower().split())
    return Mark(
        cells[kind] or cells["twowire_person"],
        cells["file"],
        _VERDICTS[word],
        next(iter(times), None),
        cells["twowire_audio"].lower(),
        cells["twowire_voice"].lower(),
        origin,
        cells["reviewer"],
        cells["comment"],
        kind,
        parse_moment(cells["twowire_time"]),
        tuple(Heard("", audio, parse_time(at)) for audio, _, at in others),
        name,
    )
