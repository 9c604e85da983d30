"""Keys made from the names of files."""

import re
from collections.abc import Container
from pathlib import PurePath


def to_key(name: str) -> str:
    """Replace what a key cannot hold: blanks, control characters, bytes that are not UTF-8, and what looks like CSV."""
    return re.sub(r'[\s\x00-\x1f\ud800-\udfff\ufeff]+|^#$|^"|(?<=[,;])["/]|[,;]$', "_", name)


def key_of_path(path: PurePath) -> str:
    """Return `a-b` for `a/b.wav`."""
    return to_key("-".join((*path.parent.parts, path.stem)))


def known_as(name: str, known: Container[str]) -> str:
    """Return the key of the file that `name` names, if only that is known; otherwise the name."""
    return name if name in known or not known or (key := key_of_path(PurePath(name))) not in known else key
