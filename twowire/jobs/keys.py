"""The key under which the analysis of one call is reused."""

import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import twowire
from twowire.io import journal
from twowire.io.content import digest, file_digest
from twowire.io.kaldi.sources import Source

# These, with all that they import, are the code that analyses a call.
_MODULES = "twowire.analysis.driver", "twowire.embedding.joint", "twowire.storage.kinds", "twowire.storage.sides"
_IMPORT = re.compile(r"^\s*from (twowire[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def analysis_key(source: Source, options: object, models: Iterable[Path] = ()) -> str:
    """Return a key that changes with the code, the options, and the content of the audio and the models.

    It does not depend on what the call or its file is named.
    """
    if (found := source.files()) is None:
        return os.urandom(16).hex()
    files, selection = found
    for file in files:
        journal.note_file("read", file)
    parts = _code_digest(), options, selection, *map(file_digest, files), *map(file_digest, models)
    return digest(os.fsencode(f"{part}\n") for part in parts)


def analysis_code() -> dict[Path, str]:
    """Return the source of each module that analyses a call, by its file."""
    top, waiting, found = Path(twowire.__file__).parents[1], list(_MODULES), dict[Path, str]()
    while waiting:
        stem = top.joinpath(*waiting.pop().split("."))
        for path in stem.with_suffix(".py"), stem / "__init__.py":
            if path not in found and path.exists():
                found[path] = path.read_text("utf-8")
                for module, names in _IMPORT.findall(found[path]):
                    waiting += [module, *(f"{module}.{name}" for name in re.findall(r"\b[a-z_]\w*", names))]
    return found


@cache
def _code_digest() -> str:
    return digest(source.encode() for _, source in sorted(analysis_code().items()))
