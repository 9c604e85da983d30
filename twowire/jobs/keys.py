"""The key under which finished work is reused: a step's job, or the analysis of one call."""

import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import twowire
from twowire.io.content import digest, file_digest


@cache
def code_version() -> str:
    return digest(path.read_bytes() for path in sorted(Path(twowire.__file__).parent.rglob("*.py")))


def work_key(options: object, files: Iterable[str | Path] = ()) -> str:
    """Return a key that changes with the code, the options and the whole content of the files, but not their names."""
    return digest(os.fsencode(f"{part}\n") for part in (code_version(), options, *map(file_digest, files)))
