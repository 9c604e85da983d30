"""Every file in a folder, each with a key and, if it cannot be used, the reason."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io import audio, journal, ownership
from twowire.io.content import digest
from twowire.io.kaldi.ids import key_of_path
from twowire.io.places import write_text
from twowire.io.text import read_lines

_LINKS = ".twowire-links"


class Entry(NamedTuple):
    """A file, or a folder that was not entered. `name` is its path below the listed folder, in printable form."""

    path: Path
    name: str
    problem: str = ""


def list_folder(folder: Path) -> dict[str, Entry]:
    """Return all that is below a folder, or one file, by a key made from its name. Some of it must be audio."""
    if not folder.exists():
        raise InputError(f"{folder}: no such folder")
    top = folder.absolute() if folder.is_dir() else folder.absolute().parent
    found = list(_walk(top)) if folder.is_dir() else [(folder.absolute(), _problem(folder))]
    entries, uses = {}, Counter[str]()
    # call.wav gets the key `call` before call.txt can.
    for path, problem in sorted(found, key=lambda item: (bool(item[1]), not audio.is_named_as_audio(item[0]), item)):
        relative = path.relative_to(top)
        key = stem = key_of_path(relative)
        while key in entries:
            uses[stem] += 1
            key = f"{stem}~{uses[stem] + 1}"
        entries[key] = Entry(path, _printable(relative), problem)
    if all(entry.problem for entry in entries.values()):
        first = "".join(f"; {entry.name}: {entry.problem}" for entry in list(entries.values())[:1])
        raise InputError(f"{folder}: no audio files among the {len(entries)} in it{first}")
    return entries


def find_audio(folder: Path) -> dict[str, Path]:
    """Return only the audio files of `list_folder`."""
    return {key: entry.path for key, entry in list_folder(folder).items() if not entry.problem}


def script_name(path: Path, data_dir: Path) -> str:
    """Return what wav.scp calls a file: a link to it, if a line would garble its name or take it for a command."""
    if not re.search(r"[\n\r\ud800-\udfff]|[\s|]$", str(path)):
        return str(path)
    suffix = path.suffix if audio.is_named_as_audio(path) else ""
    link = data_dir.absolute() / _LINKS / (digest([os.fsencode(path)]) + suffix)
    if not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(path)
    journal.note_file("read", link)
    return str(link)


def write_entries(data_dir: Path, entries: Mapping[str, Entry]) -> None:
    """Store a listing, as a line of JSON for each entry, and drop the links to files that are no longer in it."""
    rows = ([key, str(path), name, problem] for key, (path, name, problem) in entries.items())
    write_text(data_dir / "files", "".join(json.dumps(row) + "\n" for row in rows))
    paths = {entry.path for entry in entries.values()}
    for link in (data_dir / _LINKS).glob("*"):
        if link.is_symlink() and link.readlink() not in paths:
            link.unlink()


def read_entries(data_dir: Path) -> dict[str, Entry]:
    """Return the listing of a data directory that make_data_dir.py wrote. Entries with no problem are in wav.scp."""
    try:
        rows = [json.loads(line) for _, line in read_lines(data_dir / "files")]
        return {key: Entry(Path(path), name, problem) for key, path, name, problem in rows}
    except InputError:
        raise
    except (ValueError, TypeError) as error:
        raise InputError(f"{data_dir / 'files'}: damaged; list the folder again") from error


def _walk(top: Path) -> Iterator[tuple[Path, str]]:
    """Yield each file and its problem. What twowire itself wrote there is passed over."""
    pending, visited = [top], {top.resolve()}
    while pending:
        folder = pending.pop()
        journal.note_file("read", folder)
        try:
            paths = sorted(folder.iterdir(), key=lambda path: (os.path.islink(path), path))
        except OSError as error:
            yield folder, f"the folder cannot be read: {error.strerror}"
            continue
        for path in _without_outputs(paths):
            if path.name.startswith("."):
                yield path, "a hidden folder" if os.path.isdir(path) else "a hidden file"
            elif not os.path.isdir(path):
                yield path, _problem(path)
            elif path.is_symlink() and (path.resolve() in visited or path.resolve().is_relative_to(top.resolve())):
                yield path, "a link to a folder that is listed under another name"
            else:
                visited.add(path.resolve())
                pending.append(path)


def _without_outputs(paths: list[Path]) -> Iterable[Path]:
    marked = any(path.name == ownership.MARKS for path in paths)
    for path in paths:
        if path.name in (ownership.MARKS, _LINKS) or (path.name == "log" and os.path.exists(path / "lock")):
            continue
        if not marked or audio.is_named_as_audio(path) or not ownership.is_ours(path):
            yield path


def _problem(path: Path) -> str:
    """A file that is named as audio is not opened here: whoever decodes it will say what is wrong."""
    if not os.path.isfile(path):
        journal.note_file("read", path)
        return "not a regular file" if os.path.exists(path) else "a link to nothing, or a file out of reach"
    if not audio.is_named_as_audio(path):
        try:
            audio.probe(path)
        except InputError as error:
            return str(error).removeprefix(f"{path}: ")
    return ""


def _printable(path: Path) -> str:
    """Show control characters, and bytes that are not UTF-8, as escapes such as \\n and \\xe9."""
    name = os.fsencode(path).decode(errors="backslashreplace")
    return re.sub(r"[\x00-\x1f\x7f]", lambda match: repr(match[0])[1:-1], name)
