"""Keeping up with a folder. A row belongs to the audio, and follows it when its file is renamed or moved."""

import os
import time
import unicodedata
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from twowire.index.calls import fingerprints
from twowire.index.catalogue.records import GONE, AudioOptions, EnrollmentFile, SearchedFile
from twowire.index.directory import IndexDir
from twowire.io.audio.folders import Entry, list_folder
from twowire.io.content import file_digest, state
from twowire.io.sheets.writing import spellings
from twowire.reports.playback import is_copy
from twowire.reports.wording import printable

_ROWS_IN_A_COMMIT = 2000
_COPIES_TRIED = 100


class Noted(NamedTuple):
    """The names of the files that `replaced` another call, and of those that were left out as `forgotten`."""

    replaced: list[str]
    forgotten: list[str]


def list_files(index: IndexDir, folder: Path) -> list[Entry]:
    """Return a folder's files, less an index or a report that lies in it."""
    own = index.folder.resolve()
    entries = list_folder(resolved(folder)).values()
    return [entry for entry in entries if not (entry.path.is_relative_to(own) or is_copy(entry.path))]


def resolved(path: Path) -> Path:
    """Return a path as the catalogue has it: without links in its folders."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def last_written(path: Path) -> float:
    return os.stat(path).st_mtime if os.path.exists(path) else time.time()


def note_files(
    index: IndexDir, folder: Path, entries: Sequence[Entry], channel: str, readmit: bool, listing: int
) -> Noted:
    """Give each file a row. Only those that are new, or were touched, are read."""
    noted, top = Noted([], []), folder.resolve() if folder.is_dir() else folder.resolve().parent
    # Files may have swapped paths, so those that took another's path are noted last, and all at once.
    batch, displacing = list[SearchedFile](), list[SearchedFile]()

    def commit(files: Sequence[SearchedFile]) -> None:
        with index.changing():
            for file in files if readmit else ():
                index.audio.readmit(file.digest)
            forgotten = {file.name for file in files if index.audio.is_forgotten(file.digest)}
            noted.forgotten.extend(sorted(forgotten))
            noted.replaced.extend(_note(index, top, [file for file in files if file.name not in forgotten]))

    for entry in entries:
        old = index.files.at(entry.path)
        if file := _inspect(entry, old, AudioOptions(channel).of(entry.path), listing):
            (displacing if old and old.digest != file.digest else batch).append(file)
        if len(batch) >= _ROWS_IN_A_COMMIT:
            commit(batch)
            batch = []
    commit(batch + displacing)
    return noted


def keep_only(index: IndexDir, entries: Sequence[Entry]) -> None:
    """Drop the rows of all other files. Their calls and marks stay for now, so that one which was renamed is found."""
    wanted = {(entry.path, entry.name) for entry in entries}
    with index.changing():
        index.files.delete([file for file in index.files.all() if (file.path, file.name) not in wanted])


def find_file(index: IndexDir, text: str) -> SearchedFile | None:
    """Return a file, given as results name it or by its path."""
    return find_named(index, text) or (None if "\0" in text else index.files.at(resolved(Path(text))))


def find_named(index: IndexDir, text: str) -> SearchedFile | None:
    """Return the file that results name so, though its spaces or accents be spelt otherwise."""
    names = spellings(text)
    if file := next(filter(None, map(index.files.named, [*names, *map(plain_name, names)])), None):
        return file
    wanted = set(map(plain_name, names))
    return next((file for file in index.files.with_unusual_names() if plain_name(file.name) in wanted), None)


def plain_name(name: str) -> str:
    """Spell no-break spaces, which come with text from a web page, as spaces; and accents in one way."""
    return "".join(" " if unicodedata.category(x) == "Zs" else x for x in unicodedata.normalize("NFC", name))


def _inspect(entry: Entry, old: SearchedFile | None, options: AudioOptions, listing: int) -> SearchedFile | None:
    """Describe a file, unless the catalogue's row for it is up to date. One that failed is tried again."""
    now, content = state(entry.path), ""
    if old and old.state == now:
        if old.call and old.options.channel == options.channel and options.coding in ("unknown", old.options.coding):
            return None
        content = old.digest
    content = content or ("" if entry.problem else file_digest(entry.path))
    seen = entry.name, entry.path, now, content, options, last_written(entry.path)
    return SearchedFile(*seen, problem=entry.problem, added=time.time(), listing=listing)


def _note(index: IndexDir, top: Path, files: Sequence[SearchedFile]) -> list[str]:
    """Store files in place of the rows at their paths, and return the names of those that replaced another call."""
    at_path = {file.path: old for file in files if (old := index.files.at(file.path))}
    earlier = {file.path: old for file in files if (old := at_path.get(file.path)) and old.digest == file.digest}
    taken = {old.id for old in earlier.values()}
    for file in files:
        if file.path not in earlier and (old := _moved(index, file, taken)):
            earlier[file.path] = old
            taken.add(old.id)
            _move_sources(index, old, file)
    replaced = []
    for file in files:
        if file.path not in earlier and (old := at_path.get(file.path)) and old.id not in taken:
            if old.call and fingerprints.is_same_call(index, old.call, file):
                earlier[file.path] = old
                index.audio.pass_marks_on(old.digest, file.digest)
            elif old.problem in ("", GONE):
                replaced.append(old.name)
            else:  # it was unusable, perhaps only half written, so a sheet's row for it may be meant for this one
                index.audio.pass_marks_on(old.digest, file.digest)
    index.files.delete([*at_path.values(), *earlier.values()])
    # Rows that keep their id or their name go first, so that no new row takes it.
    for file in sorted(files, key=lambda file: (file.path not in earlier, file.path not in at_path)):
        if old := earlier.get(file.path):
            added = old.added if old.digest == file.digest else file.added
            file = replace(file, id=old.id, added=added, modified=min(old.modified, file.modified))
        if old := old or next(iter(index.files.holding(file.digest, 1) if file.digest else ()), None):
            file = replace(file, metadata=old.metadata, day_first=old.day_first)
        name = _free_name(index, top, at_path[file.path].name if file.path in at_path else file.name)
        if (was := earlier.get(file.path)) and (was.name, was.digest) != (name, file.digest):
            index.former.add(was, file.digest)
        index.files.put(replace(file, name=name, call=index.calls.find(file.key)))
    return replaced


def _moved(index: IndexDir, file: SearchedFile, taken: Container[int | None]) -> SearchedFile | None:
    """Return the row of a vanished file that had the same content or, if it is not audio, the same name."""
    rows = index.files.holding(file.digest, _COPIES_TRIED) if file.digest else []
    if namesake := index.files.named(file.name):
        rows.insert(0, namesake)
    rows = [old for old in rows if old.digest == file.digest and old.id not in taken]
    return next((old for old in rows if not (old.is_in_place() if old.digest else os.path.lexists(old.path))), None)


def _move_sources(index: IndexDir, old: SearchedFile, new: SearchedFile) -> None:
    for source in index.audio.holding([old.digest] if old.digest else []):
        if isinstance(source, EnrollmentFile) and source.path == old.path:
            index.sources.put(replace(source, name=new.name, path=new.path, state=new.state))


def _free_name(index: IndexDir, top: Path, name: str) -> str:
    """A file is called by its path below its folder, and by more of its path if another folder had that name first."""
    above = printable(top).split("/")
    while index.files.named(name):
        name = f"{above.pop()}/{name}" if above else f"{name}~"
    return name
