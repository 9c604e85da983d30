"""Which files in a step's output folder twowire wrote, and so may replace or delete.

Beside each such file, `.twowire/<name>` holds the digest of what was written. A file that a user made, or has changed
since, does not match. A tool that is run by hand writes where it is told, and leaves no marks.
"""

from contextlib import suppress
from pathlib import Path

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.content import file_digest

MARKS = ".twowire"


def _mark_of(path: Path) -> Path:
    return path.parent / MARKS / path.name


def is_ours(path: Path) -> bool:
    return path.is_file() and _mark_of(path).is_file() and file_digest(path) in _mark_of(path).read_text().split()


def mark(path: Path, digest: str) -> None:
    """Record that the file is twowire's while it has this digest.

    Earlier digests stay, since a kill may come before the file is replaced.
    """
    _mark_of(path).parent.mkdir(exist_ok=True)
    with open(_mark_of(path), "a+") as digests:
        digests.seek(0)
        if digest not in digests.read():
            digests.write(f"\n{digest}")


def adopt(path: Path) -> None:
    """Record that a file is twowire's, where that is known by other means."""
    if journal.active() and path.is_file() and not is_ours(path):
        mark(path, file_digest(path))


def require_ours(path: Path) -> None:
    if path.exists() and not is_ours(path):
        raise InputError(
            f"{path}: would be overwritten, but twowire did not write what it holds; "
            "move it away, or name another output folder"
        )


def remove(path: Path) -> None:
    """Delete what twowire wrote of a file or a folder, and the folders that this empties."""
    if path.is_dir() and not path.is_symlink():
        for child in path.iterdir():
            if child.name != MARKS:
                remove(child)
        with suppress(OSError):
            path.rmdir()
    elif is_ours(path) or not path.exists():
        path.unlink(missing_ok=True)
        _mark_of(path).unlink(missing_ok=True)
        with suppress(OSError):
            _mark_of(path).parent.rmdir()


def remove_stale(path: Path) -> None:
    """Delete an output that this run does not make, and that would be taken for one of its own if it stayed."""
    if journal.active():
        require_ours(path)
        remove(path)
    path.unlink(missing_ok=True)
