"""The ways to point at a person: with calls, with recordings of them alone, with a time, or with a linked group."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from twowire.errors import InputError
from twowire.index.calls.files import find_file, find_named, last_written, list_files
from twowire.index.calls.metadata import FILE_COLUMN
from twowire.index.calls.shards import read_calls
from twowire.index.catalogue.records import AudioOptions, EnrollmentFile, Role
from twowire.index.directory import IndexDir
from twowire.io.content import file_digest, state
from twowire.io.kaldi.sources import parse_channel
from twowire.io.log import warn
from twowire.io.sheets.reading import read_table
from twowire.reports.stretches import moment_of, parse_time, side_at


def listed(index: IndexDir, path: Path, role: Role, options: AudioOptions) -> list[EnrollmentFile]:
    """Return the audio in a file or a folder."""
    parse_channel(options.channel)
    return [
        EnrollmentFile(name, own, state(own), file_digest(own), options.of(own), last_written(own), role=role)
        for own, name, problem in list_files(index, path)
        if not problem
    ]


def from_files(
    index: IndexDir, paths: Sequence[str], options: AudioOptions, at: float | str | None
) -> list[EnrollmentFile]:
    """Take files and folders, or calls of the index as results name them. A time `at` is in the first file."""
    if at is not None and (os.path.isdir(paths[0]) or not options.summed):
        raise InputError(f"{paths[0]}: a time points into one call, not a folder or a recording of one speaker")
    second = None if at is None else parse_time(at)
    sources = [each for path in paths for each in _given(index, path, options)]
    return sources if at is None else [replace(sources[0], role="own", at=second), *sources[1:]]


def from_group(index: IndexDir, sheet: Path, voice: str) -> list[EnrollmentFile]:
    """Take the rows of one voice from voices.csv, where the user may have deleted some. No audio is needed.

    The voice is given by its number, or as `file@time`, which still means the same voice after linking again.
    """
    found, rows = [], list(read_table(sheet, "voice", FILE_COLUMN, "start_times"))
    wanted = (
        [_voice_at(index, sheet, [cells for _, cells in rows], voice)] if "@" in voice else [voice, f"voice{voice}"]
    )
    for line, cells in rows:
        if cells["voice"] in wanted:
            file = find_file(index, cells["file"])
            if not file or not file.call:
                raise InputError(f"{sheet}, line {line}: '{cells['file']}' is not a call in {index.given}")
            starts = [_times(each) for each in index.calls.start_times(file.call)]
            if (times := _times(cells["start_times"])) not in starts:
                raise InputError(f"{sheet}, line {line}: no voice starts at those times; link the calls again")
            found.append((file, file.call, starts.index(times)))
    if not found:
        raise InputError(f"{sheet}: no row has the voice '{voice}'")
    calls = read_calls(index, {call for _, call, _ in found})
    return [replace(EnrollmentFile.of(file), role="own", at=moment_of(calls[call], side)) for file, call, side in found]


def _voice_at(index: IndexDir, sheet: Path, rows: Sequence[Mapping[str, str]], text: str) -> str:
    name, _, at = text.rpartition("@")
    if (file := find_file(index, name)) and file.call:
        [call] = read_calls(index, [file.call]).values()
        starts = _times(index.calls.start_times(file.call)[side_at(call, parse_time(at), name)])
        for row in rows:
            if _times(row["start_times"]) == starts and find_file(index, row["file"]) == file:
                return row["voice"]
    raise InputError(f"{sheet}: no row has the voice that speaks in {name} at {at}")


def _given(index: IndexDir, text: str, options: AudioOptions) -> list[EnrollmentFile]:
    role: Role = "call" if options.summed else "own"
    if os.path.exists(text):
        if os.path.isfile(text) and (file := find_named(index, text)) and file.digest != file_digest(text):
            warn(f"{text}: taking the file of that name here, not the indexed call {file.path}")
        return listed(index, Path(text), role, options)
    if not (file := find_file(index, text)) or not file.digest:
        raise InputError(f"{text}: no such file or folder, and no call of that name in {index.given}")
    channel = file.options.channel if options.channel == "auto" else options.channel
    options = replace(file.options, channel=channel, summed=options.summed)
    return [replace(EnrollmentFile.of(file), role=role, options=options)]


def _times(text: str) -> list[float]:
    return [parse_time(time) for time in text.split()]
