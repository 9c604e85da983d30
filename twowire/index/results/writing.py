"""What the results of every question share: their private folder, their metadata, and what a page says of the index."""

import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from twowire.collection.archive import Scale
from twowire.enrollment.sides import Call
from twowire.index.calls.metadata import column_of
from twowire.index.calls.scope import Scope
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.readers import Written
from twowire.index.catalogue.records import WAITING, AudioFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.index.history import timestamp
from twowire.index.marks.sheets import index_id
from twowire.index.results.columns import describe_column
from twowire.io import ownership, privacy
from twowire.io.content import digest
from twowire.io.kaldi.sources import parse_channel
from twowire.io.places import write_text
from twowire.io.sheets.writing import plain_text
from twowire.reports import playback, review
from twowire.reports.playback import Recording
from twowire.reports.wording import count, printable

MATCHES, VOICES, AGENT_VOICES, ACCOUNTS = "matches.csv", "voices.csv", "agent_voices.csv", "accounts.csv"
SHEETS = MATCHES, "matches_voice*.csv", VOICES, AGENT_VOICES, ACCOUNTS
MADE_BY, ALERTS = "made_by.txt", "alerts.jsonl"
UNSEARCHED_SHOWN = 2000


@contextmanager
def private_results(folder: Path, *others: str) -> Iterator[None]:
    """Keep a folder's results, and any `others` of twowire's files in it, as private as the index."""
    with privacy.private_outputs(
        folder, *SHEETS, "evaluation.*", MADE_BY, review.FILE, playback.FOLDER, "log", ownership.MARKS, *others
    ):
        yield


@contextmanager
def answering(index: IndexDir, folder: Path | None, sheet: str) -> Iterator[None]:
    """Read an index, to write a `sheet` and a page in a `folder`."""
    if not folder:
        with index.reading():
            yield
        return
    with index.answering(), index.reading(), private_results(folder), noted(index, folder, sheet, review.FILE):
        yield
        path, line = folder / MADE_BY, f"{sheet}: {timestamp(time.time())}, by {index.made_by}\n"
        others = (
            [x for x in path.read_text("utf-8").splitlines(True) if not x.startswith(sheet)] if path.exists() else []
        )
        write_text(path, "".join([*others, line]))


@contextmanager
def noted(index: IndexDir, path: Path, *names: str) -> Iterator[None]:
    """Remember what is written, so that calls can be forgotten there. Use it while `reading`."""
    notes = [Written(path.resolve(), name, now := time.time(), now, index.folder.resolve()) for name in names]
    for written in notes:
        index.readers.note(written, replaces=False)
    yield
    for written in notes:
        index.readers.note(written)


def not_searched(index: IndexDir, scope: Scope) -> str:
    number = scope.count_unsearched(index)
    return f" {count(number, 'file')} could not be analysed." if number else ""


def header(own: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [*own, *(f"metadata_{column}" if column.lower() in own else column for column in columns)]


def metadata_cells(metadata: Mapping[str, str], columns: Sequence[str]) -> list[str]:
    return [plain_text(metadata.get(column, "")) for column in columns]


def command(step: str, *arguments: str | Path) -> str:
    """Return a command line to show. A path cannot be taken for an option."""
    words = (re.sub("^-", "./-", printable(each)) if isinstance(each, Path) else each for each in arguments)
    return shlex.join([f"steps/{step}", *words])


def about(
    index: IndexDir,
    scope: Scope,
    folder: Path,
    shown: Iterable[Recording],
    account_column: str = "",
    known_as: Path | None = None,
) -> review.About:
    """Commands call the index what it is `known_as`."""
    marks_file = f"marks-{re.sub(r'[^A-Za-z0-9]+', '-', folder.resolve().name).strip('-') or 'search'}.csv"
    keep = f"{command('mark.sh', known_as or index.given)} ~/Downloads/{marks_file}"
    times = {(x.person or x.account or x.detail, x.digest): x.made or x.time for x in index.events.marks()}
    rows = [recording.metadata for recording in shown]
    day_first = next((file.day_first for file in islice(index.files.all(), 100) if file.day_first is not None), None)
    return review.About(
        [describe_column(x, {row.get(x, "") for row in rows}, day_first) for x in index.settings.get("columns", [])],
        [(file.name, file.problem or WAITING) for file in islice(scope.unsearched(index), UNSEARCHED_SHOWN)],
        scope.count_unsearched(index),
        index.made_by,
        index.settings.get("caveat", ""),
        digest(os.fsencode(path.resolve()) for path in (index.folder, folder)),
        account_column or column_of(index, "account"),
        review.Marking(marks_file, keep, index_id(index), times),
    )


def basis(scale: Scale) -> str:
    """Say what the probabilities rest on."""
    labels = [f"{count(scale.accounts, 'account')} with several calls"] * bool(scale.accounts)
    labels += [f"{scale.marks:,} of your marks"] * bool(scale.marks)
    if not labels:
        return "The percentages rest on the sound of these calls alone, not on accounts or marks."
    return f"The percentages rest on the sound of these calls, corrected by {' and '.join(labels)}."


def recordings(index: IndexDir, numbers: Iterable[int]) -> dict[int, Recording]:
    """Return analysed files by their numbers."""
    files = index.files.by_number(set(numbers))
    calls = read_calls(index, {file.call or 0 for file in files.values()})
    return {number: recording_of(file, calls[file.call or 0]) for number, file in files.items()}


def recording_of(audio: AudioFile, call: Call) -> Recording:
    channel, described = parse_channel(audio.options.channel), f"{audio.digest} {audio.state}"
    metadata = audio.metadata if isinstance(audio, SearchedFile) else {}
    return Recording(audio.name, audio.path, described, channel, call, audio.options.coding, metadata)
