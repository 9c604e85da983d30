"""The one-way hashes by which an index recognises what it must not keep."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path

from twowire.io.content import digest


def audio_hash(content: str) -> str:
    """Stands for the audio that has this digest."""
    return digest([f"forgotten {content}".encode()])


def row_hash(path: Path, cells: Mapping[str, str]) -> str:
    """Stands for what a sheet said of the file at a path."""
    filled = sorted((heading, cell) for heading, cell in cells.items() if cell)
    return hashlib.sha256(os.fsencode(path) + json.dumps(filled).encode()).hexdigest()[:16]


def name_hash(name: str) -> str:
    """Too short to reveal a name. It only tells whether a name was forgotten before, or is mistyped."""
    return digest([os.fsencode(name)])[:4]
