"""The folder of an index: what lies where in it, and whether a folder is one."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from twowire.errors import InputError

CATALOGUE, SHARDS, LOGS, LOCK = "catalogue.sqlite", "sides", "log", "log/lock"
READERS = "readers.sqlite"  # what the readers note, apart from the catalogue so that they never wait for its writer
READ_LOCK, RESULTS_LOCK = "log/reading", "log/answering"
BATCH = "batch"  # the calls that are being analysed
IN_A_SEARCH = "work/index"  # where steps/find_speaker.sh keeps its own


def find(folder: Path) -> Path:
    """Return the index that is in a folder, or in the output of a folder search."""
    for path in folder, folder / IN_A_SEARCH:
        if (path / CATALOGUE).exists():
            return path
    raise InputError(f"{folder}: not an index; steps/index_calls.sh makes one")


def prepare(folder: Path) -> None:
    """Make the folder of a new index, for its owner only. One that holds anything but an index is refused."""
    if re.search(r"[\n\ud800-\udfff]", str(folder.absolute())):
        raise InputError(f"{folder}: Kaldi's tables cannot hold a path with a line break, or one that is not UTF-8")
    if not (folder / CATALOGUE).exists():
        if folder.is_dir() and any(path.name not in (LOGS, CATALOGUE) for path in folder.iterdir()):
            raise InputError(f"{folder}: not an index, and not empty; name a new folder")
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)


def clear_batch(folder: Path) -> None:
    """Delete the batch. It is renamed first, since half of one could pass for work to resume."""
    old = folder / f"{BATCH}.old"
    shutil.rmtree(old, ignore_errors=True)
    with suppress(FileNotFoundError):
        (folder / BATCH).rename(old)
        shutil.rmtree(old)


def clear_logs(folder: Path) -> None:
    for path in folder.glob(f"{LOGS}/*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path not in (folder / LOCK, folder / READ_LOCK, folder / RESULTS_LOCK):
            path.unlink()
