"""What the catalogue says of files, calls, people and marks."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from twowire.io import journal
from twowire.io.audio import headerless
from twowire.io.content import digest

Role = Literal["call", "own", "confirmed", "sample", "excluded"]
"""The person is somewhere in a `call`. In an `own` or `confirmed` one their side is known. Samples only steer."""

WAITING = "not analysed yet; indexing is under way, or must be run again"
GONE = "its audio was moved, changed or deleted before it could be analysed"
UNENROLLED = "unenrolled"
TARGET = "target"  # the name of the person whom a folder search looks for
EARLIER_TARGET = "earlier target "  # with a voice id, the name of one whom it looked for before, and has marks for
SEPARATOR = " | "  # between the different values that several rows of a call log give for one recording


@dataclass(frozen=True)
class AudioOptions:
    """How a file is listened to. `coding` is that of a file with no header."""

    channel: str = "auto"
    summed: bool = True
    coding: str = ""

    def __str__(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    @lru_cache
    def parse(text: str) -> "AudioOptions":
        return AudioOptions(**json.loads(text))

    def of(self, path: Path) -> "AudioOptions":
        return replace(self, coding=headerless.format_of(path))

    def key(self, content: str) -> str:
        """Return the key of the call that results from analysing the audio with this digest, under these options."""
        return digest([f"{content} {self}".encode()])


@dataclass(frozen=True)
class AudioFile:
    """A file as it was last seen. One with neither a `call` nor a `problem` is waiting to be analysed.

    `digest` identifies its content, and is empty if it is not audio. `state` tells quickly whether it was touched.
    """

    name: str
    path: Path
    state: str
    digest: str
    options: AudioOptions
    modified: float
    call: int | None = None
    problem: str = ""

    @property
    def key(self) -> str:
        return self.options.key(self.digest)

    def is_in_place(self) -> bool:
        """Whether its path still holds this audio."""
        return journal.is_unchanged(os.fspath(self.path), f"{self.digest} {self.state}")


@dataclass(frozen=True)
class SearchedFile(AudioFile):
    """A file that is searched. `day_first` is what its sheet showed about dates such as 01/02/2025.

    `listing` numbers the last run that found something new in it, or tried it again.
    """

    added: float = 0
    metadata: Mapping[str, str] = field(default_factory=dict)
    day_first: bool | None = None
    listing: int = 0
    id: int | None = None


@dataclass(frozen=True)
class EnrollmentFile(AudioFile):
    """A file that a person is enrolled from. `at` is a second at which they speak in it, if that is known."""

    role: Role = "call"
    at: float | None = None
    person: int = 0
    id: int | None = None

    @staticmethod
    def of(audio: AudioFile) -> "EnrollmentFile":
        return EnrollmentFile(*(getattr(audio, each.name) for each in fields(AudioFile)))


class Shard(NamedTuple):
    """A sides directory of the index, and the checksum of each file in it."""

    id: int
    folder: Path
    checksums: Mapping[str, str]


class StoredCall(NamedTuple):
    """One analysis, shared by all files with its key. Copies in another coding have one key as their `original`."""

    id: int
    key: str
    shard: int
    original: str


class Chosen(NamedTuple):
    """A side that was taken for a person.

    `at` is a second at which it speaks alone, which identifies it even after the call is analysed again.
    """

    call: int
    side: int
    at: float


class Choice(NamedTuple):
    """What enrolment made of a person's sources: each voice's probability and sides, the likeliest first."""

    status: str = UNENROLLED
    left_out: Sequence[str] = ()
    voices: Sequence[tuple[float, Sequence[Chosen]]] = ()

    @property
    def sides(self) -> Sequence[Chosen]:
        return self.voices[0][1] if self.voices else ()

    def __str__(self) -> str:
        return json.dumps(self._asdict())

    @staticmethod
    def parse(text: str) -> "Choice":
        stored = Choice(**json.loads(text))
        return stored._replace(voices=[(chance, [Chosen(*side) for side in own]) for chance, own in stored.voices])


class Listed(NamedTuple):
    """A person on the list."""

    id: int
    name: str
    gender: str
    ignored: bool
    choice: Choice


class StoredMark(NamedTuple):
    """A mark on one file of the marked audio. `at` is a second at which the marked voice speaks alone."""

    person: int
    file: int
    call: int
    confirmed: bool
    at: float


class StoredVerdict(NamedTuple):
    """A mark on one file, for an `account` or else for a linked voice, and perhaps an `other` call with that voice."""

    account: str
    file: int
    call: int
    confirmed: bool
    at: float | None
    other: int | None
    other_at: float | None
