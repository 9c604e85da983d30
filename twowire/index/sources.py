"""The ways to point at a person: with calls, with recordings of them alone, with a time, or with a linked group."""

import os
from collections.abc import Sequence
from pathlib import Path

from twowire.errors import InputError
from twowire.index.catalogue import Catalogue
from twowire.index.files import Hearing, find_file, list_files
from twowire.index.metadata import FILE_COLUMN
from twowire.index.people import Role, Source, parse_time
from twowire.index.shards import read_timeline
from twowire.io.content import file_digest, state
from twowire.io.folders import Entry
from twowire.io.sources import parse_channel
from twowire.io.text import read_table
from twowire.reports.stretches import moment_of


def listed(catalogue: Catalogue, path: Path, role: Role, hearing: Hearing) -> list[Source]:
    """Return the audio in a file or a folder."""
    parse_channel(hearing.channel)
    entries = [entry for entry in list_files(catalogue, path) if not entry.problem]
    return [
        Source(entry, role, hearing.of(entry.path), state(entry.path), file_digest(entry.path)) for entry in entries
    ]


def from_files(catalogue: Catalogue, paths: Sequence[Path], hearing: Hearing, at: float | str | None) -> list[Source]:
    """A time `at` is in the first file."""
    if at is not None and (paths[0].is_dir() or not hearing.summed):
        raise InputError(f"{paths[0]}: a time points into one call, not a folder or a recording of one speaker")
    second = None if at is None else parse_time(at)
    sources = [each for path in paths for each in listed(catalogue, path, "call" if hearing.summed else "own", hearing)]
    return sources if at is None else [sources[0]._replace(role="own", at=second), *sources[1:]]


def from_group(catalogue: Catalogue, sheet: Path, voice: str) -> list[Source]:
    """Take the rows of one voice from voices.csv, where the user may have deleted some. No audio is needed."""
    sources = []
    for line, cells in read_table(sheet, "voice", FILE_COLUMN, "start_times"):
        if cells["voice"] in (voice, f"voice{voice}"):
            row = find_file(catalogue, cells["file"])
            if not row or not row["call"]:
                raise InputError(f"{sheet}, line {line}: '{cells['file']}' is not a call in {catalogue.given}")
            starts = catalogue.value("SELECT starts FROM calls WHERE id = ?", row["call"]).split("\n")
            try:
                side = [_times(each) for each in starts].index(_times(cells["start_times"]))
            except ValueError:
                raise InputError(
                    f"{sheet}, line {line}: no voice starts at those times; link the calls again"
                ) from None
            at = moment_of(read_timeline(catalogue, row["call"]), side)
            entry = Entry(Path(os.fsdecode(row["path"])), row["name"])
            sources.append(Source(entry, "own", Hearing.parse(row["hearing"]), row["state"], row["digest"], at))
    if not sources:
        raise InputError(f"{sheet}: no row has the voice '{voice}'")
    return sources


def _times(text: str) -> list[float]:
    return [parse_time(time) for time in text.split()]
