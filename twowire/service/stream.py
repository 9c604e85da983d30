"""What the protocols have in common: a call's start, and then its audio."""

from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io.audio.decoders import Block

START_SECONDS = 10  # within which a connection must say which call it is
LONGEST_MESSAGE = 1 << 16  # bytes
LONGEST_DETAIL = 200  # characters


class Details(NamedTuple):
    account: str = ""
    agent: str = ""

    @classmethod
    def of(cls, given: dict[str, object]) -> "Details":
        """Take a stream's parameters, whose names may be in capitals."""
        named = {name.strip().lower(): value for name, value in given.items()}
        values = [str(named.get(name) or "").strip() for name in cls._fields]
        if not all(each.isprintable() and len(each) <= LONGEST_DETAIL for each in values):
            raise InputError(f"an account or an agent must be printable, and at most {LONGEST_DETAIL} characters long")
        return cls(*values)


class Stream(NamedTuple):
    """A call with an `id`. Its `details` may change while it lasts. Its `audio` raises an InputError if it breaks."""

    id: str
    details: Callable[[], Details]
    audio: AsyncIterator[Block]
