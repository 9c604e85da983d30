"""Restarting a job without the item that crashed it, as when it was killed for taking too much memory."""

import mmap
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.content import digest
from twowire.io.log import log

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_IDLE = bytes(32)

_current = mmap.mmap(-1, len(_IDLE))  # shared with the watching process
_fatal: dict[bytes, str] = {}


def restart_after_crashes() -> None:
    """Return in a child process, and again in a new one whenever that dies inside `attempt`.

    Call it before any work, which must be safe to begin again. This process only waits, and exits as the child does.
    """
    while True:
        _current[:] = _IDLE
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)  # until they can be passed on
        if not (child := os.fork()):
            signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
            return
        status = _wait(child)
        if _current[:] == _IDLE:
            if status < 0:
                raise InputError(f"the job {_describe(status)}")
            sys.exit(status)
        _fatal[_current[:]] = f"its job {_describe(status)}"
        log(f"Starting again without the item at which the job {_describe(status)}")


@contextmanager
def attempt(key: str) -> Iterator[None]:
    """Raise an InputError if the work on this item runs out of memory, or has already killed a process."""
    mark = digest([key.encode()]).encode()
    cause = _fatal.get(mark)
    if not cause:
        _current[:] = mark
        try:
            yield
            return
        except MemoryError:
            cause = "there is not enough memory for it; give the job more, or cut the file into parts"
        finally:
            _current[:] = _IDLE
    journal.record("read", key, journal.UNKNOWN)  # the next run tries again
    raise InputError(cause)


def _wait(child: int) -> int:
    """Return the child's exit code. A signal to stop either process stops both."""
    stops: list[int] = []

    def pass_on(number: int, _: object) -> None:
        stops.append(number)
        with suppress(ProcessLookupError):
            os.kill(child, signal.SIGTERM)

    handlers = {
        number: signal.signal(number, pass_on) for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN
    }
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for number, handler in handlers.items():
        signal.signal(number, handler)
    if stops or -status in _STOPS:
        signal.raise_signal(stops[0] if stops else -status)
    return status


def _describe(status: int) -> str:
    if status == -signal.SIGKILL:
        return "was killed, probably for lack of memory"
    return f"crashed ({signal.strsignal(-status) if status < 0 else f'status {status}'})"
