"""The one-way hashes by which an index recognises what it must not keep."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from twowire.io.content import digest
from twowire.types import Array


def audio_hash(content: str) -> str:
    """Stands for the audio that has this digest."""
    return digest([f"forgotten {content}".encode()])


def sound_hash(fingerprint: Array) -> str:
    """Stands for the samples that have this fingerprint, in whatever file."""
    return digest([b"forgotten sound", fingerprint.astype("<i4").tobytes()])


class Alert(NamedTuple):
    """A person's hit in a call, or another voice on an account: the hashes of that `subject` and of the `audio`."""

    subject: str
    audio: str

    @classmethod
    def of(cls, kind: Literal["person", "account"], name: str, first_digest: str) -> "Alert":
        return cls(digest([os.fsencode(f"{kind} {name}")]), audio_hash(first_digest))

    @property
    def id(self) -> str:
        """With a letter in front, no spreadsheet takes it for a number."""
        return "a" + digest(each.encode() for each in self)[:15]


def row_hash(path: Path, cells: Mapping[str, str]) -> str:
    """Stands for what a sheet said of the file at a path."""
    filled = sorted((heading, cell) for heading, cell in cells.items() if cell)
    return hashlib.sha256(os.fsencode(path) + json.dumps(filled).encode()).hexdigest()[:16]


def name_hash(name: str) -> str:
    """Too short to reveal a name. It only tells whether a name was forgotten before, or is mistyped."""
    return digest([os.fsencode(name)])[:4]
