"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message is one line: the file, the key or line, and the cause."""


class JobError(InputError):
    """A job failed. The message is the error in its log, which names the tool that failed."""


def in_one_line(error: Exception) -> str:
    text = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
    return " ".join(text.splitlines())


@contextmanager
def blame(culprit: object) -> Iterator[None]:
    """Put the name of a file or key before the message of an InputError, unless it is already there."""
    try:
        yield
    except InputError as error:
        if str(error).startswith((f"{culprit}:", f"{culprit},")):
            raise
        raise InputError(f"{culprit}: {error}") from error
