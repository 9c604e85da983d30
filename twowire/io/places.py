"""Kaldi's places: a file, `file:offset`, `-`, `command |` and `| command`."""

import io
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from twowire.errors import InputError
from twowire.io import journal, ownership, privacy
from twowire.io.content import file_digest

Place = str | Path  # a Path is always a plain file, whatever its name looks like
BinaryFile = IO[bytes]

_SHELL = ["bash", "-o", "pipefail", "-c"]


def is_command(place: Place) -> bool:
    return isinstance(place, str) and (place.rstrip().endswith("|") or place.lstrip().startswith("|"))


def split_offset(place: Place) -> tuple[Path, int]:
    match = re.fullmatch(r"(.+):(\d{1,18})", place) if isinstance(place, str) else None
    return (Path(match[1]), int(match[2])) if match and not os.path.exists(place) else (Path(place), 0)


def open_file(path: Path) -> BinaryFile:
    journal.note_file("read", path)
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


@contextmanager
def open_input(place: Place) -> Iterator[BinaryFile]:
    """Open a place for reading. A command that fails is an error."""
    if place == "-":
        yield sys.stdin.buffer
    elif is_command(place):
        with _read_command(str(place).rstrip().removesuffix("|")) as stream:
            yield stream
    else:
        path, offset = split_offset(place)
        with open_file(path) as stream:
            if offset:
                stream.seek(offset)
            yield stream


@contextmanager
def open_output(place: Place) -> Iterator[BinaryFile]:
    """Open a place for writing. A file appears whole, when the block ends without an error, or not at all."""
    if place == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_command(place):
        with _write_command(str(place).lstrip().removeprefix("|")) as stream:
            yield stream
    elif os.path.exists(place) and not os.path.isfile(place):  # /dev/null, or a named pipe
        with open(place, "wb") as stream:
            yield stream
    else:
        with _write_atomically(Path(os.path.realpath(place))) as stream:
            yield stream


@contextmanager
def open_text_output(place: Place) -> Iterator[TextIO]:
    with open_output(place) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()


def write_text(place: Place, text: str) -> None:
    with open_output(place) as stream:
        stream.write(text.encode())


def concatenate(target: Path, *sources: Path) -> None:
    """Copy one file, or join several, into a file that appears whole or not at all."""
    with open_output(target) as out:
        for source in sources:
            with open_input(source) as stream:
                shutil.copyfileobj(stream, out)


def write_rows(place: Place, rows: Iterable[Iterable[object]]) -> None:
    """Write a line for each row, with blanks between its fields."""
    with open_text_output(place) as out:
        out.writelines(" ".join(map(str, row)) + "\n" for row in rows)


def _check_status(command: str, status: int) -> None:
    if status:
        raise InputError(f"the command `{command.strip()}` failed with status {status}")


@contextmanager
def _read_command(command: str) -> Iterator[BinaryFile]:
    journal.note_command(command)
    with subprocess.Popen([*_SHELL, command], stdout=subprocess.PIPE) as process:
        assert isinstance(process.stdout, io.BufferedReader)
        try:
            yield process.stdout
        except InputError:
            if not process.stdout.peek(1):  # the command's failure explains the short input
                _check_status(command, process.wait())
            raise
    # SIGPIPE only says that a later reader, such as `head`, had enough.
    if process.returncode not in (-signal.SIGPIPE, 128 + signal.SIGPIPE):
        _check_status(command, process.returncode)


@contextmanager
def _write_command(command: str) -> Iterator[BinaryFile]:
    process = subprocess.Popen([*_SHELL, command], stdin=subprocess.PIPE)
    assert process.stdin
    try:
        yield process.stdin
        process.stdin.flush()
    except BrokenPipeError:
        _check_status(command, process.wait())
        raise InputError(f"the command `{command.strip()}` stopped reading before the end") from None
    finally:
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.wait()
    _check_status(command, process.returncode)


@contextmanager
def _write_atomically(path: Path) -> Iterator[BinaryFile]:
    partial = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    journal.note_file("began", partial)
    allowed = 0o700 if privacy.is_private() else 0o777
    path.parent.mkdir(allowed, parents=True, exist_ok=True)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, allowed & 0o666)) as stream:
            yield stream
            if path.exists():  # a power cut must not swap the only copy for an unwritten one
                stream.flush()
                os.fsync(stream.fileno())
        if not journal.active() or _claim(path, file_digest(partial)):
            if path.exists():
                partial.chmod(path.stat().st_mode & allowed)
            partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)) and not isinstance(error, BrokenPipeError):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)
    journal.note_file("wrote", path)


def _claim(path: Path, digest: str) -> bool:
    """Make sure that a step may write this to a path, and say whether it has to."""
    if file_digest(path) == digest:
        return False
    ownership.require_ours(path)
    ownership.mark(path, digest)
    return True
