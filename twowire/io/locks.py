"""The one kind of lock: the kernel's, on an open file. It lasts until every process that inherited the file is gone.

A step lists the locks that it holds in TWOWIRE_LOCKS, so that the tools which it runs do not wait for it.
"""

import errno
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twowire.errors import InputError
from twowire.io.log import logger

_UNSUPPORTED = errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP
_BRIEF = 1.0  # seconds of waiting that are not worth a word


@contextmanager
def holding(lock: Path, guarded: Path, wait: bool = True) -> Iterator[None]:
    """Hold the lock that stands for `guarded`. If another run has it, say so and `wait`, or else refuse."""
    if name_of(lock) in os.environ.get("TWOWIRE_LOCKS", ""):
        yield
        return
    with open(lock, "a") as file:
        os.set_inheritable(file.fileno(), True)
        if not _try(file.fileno(), guarded):
            if not wait:
                raise InputError(f"{guarded}: another run is writing there; wait for it, or name another output folder")
            announce_wait(guarded)
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@contextmanager
def among_readers(lock: Path, guarded: Path, alone: bool) -> Iterator[None]:
    """Share a lock with other readers, or wait to have it `alone`. One who waits does not keep new readers out.

    Where the lock's file cannot be made, nobody can write either.
    """
    try:
        lock.parent.mkdir(0o700, exist_ok=True)
        descriptor = os.open(lock, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EROFS, errno.EPERM):
            raise
        yield
        return
    with open(descriptor):
        mode, patience = fcntl.LOCK_EX if alone else fcntl.LOCK_SH, time.monotonic() + _BRIEF
        while not _try(descriptor, guarded, mode):
            if time.monotonic() > patience:
                announce_wait(guarded)
                fcntl.flock(descriptor, mode)
            time.sleep(0.01)
        yield


def name_of(lock: Path) -> str:
    """Return what stands for a lock in TWOWIRE_LOCKS."""
    return f"<{lock.parent.resolve() / lock.name}>"


def announce_wait(guarded: Path) -> None:
    logger.warning(f"Waiting for another run to finish with {guarded}")


def require_support(lock: Path, guarded: Path) -> None:
    """Raise an InputError if the file system of an existing lock file cannot lock."""
    if lock.exists():
        with open(lock, "a") as file:
            _try(file.fileno(), guarded)


def _try(descriptor: int, guarded: Path, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        raise InputError(
            f"{guarded}: this file system cannot lock files, so two runs could spoil each other's work; "
            "use a folder on a local disk, or have the share mounted with locks"
        ) from error
    return True
