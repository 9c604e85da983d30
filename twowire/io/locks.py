"""The one kind of lock: the kernel's, on an open file. It lasts until every process that inherited the file is gone.

A step lists the locks that it holds in TWOWIRE_LOCKS, so that the tools which it runs do not wait for it.
"""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twowire.errors import InputError
from twowire.io.log import logger

_UNSUPPORTED = errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP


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


def _try(descriptor: int, guarded: Path) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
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
