"""What a file holds, in a few characters. Checksums, the reuse of work and the ownership of outputs all rest on it."""

import os
from collections.abc import Iterable
from functools import lru_cache, partial
from pathlib import Path

import xxhash

ABSENT = "absent"
_BLOCK = 1 << 18


def digest(pieces: Iterable[bytes | memoryview]) -> str:
    """Return 128 bits of XXH3, which guards against accident at the speed of memory, though not against forgery."""
    total = xxhash.xxh3_128()
    for piece in pieces:
        total.update(piece)
    return total.hexdigest()


def number_of(name: str) -> int:
    """Return a negative 64-bit number that stands for a name."""
    return -1 - (xxhash.xxh3_64_intdigest(os.fsencode(name)) >> 1)


def state(path: str | Path) -> str:
    """Describe a file without reading it. While the description stays the same, so does the content."""
    try:
        status = os.stat(path)
    except OSError:
        return ABSENT
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def file_digest(path: str | Path) -> str:
    """Return the digest of all of a file, or of the names in a folder. For a pipe or a device, return its `state`."""
    return _file_digest(os.fspath(path), state(path))


@lru_cache(maxsize=8192)
def _file_digest(path: str, described: str) -> str:
    try:
        if os.path.isdir(path):
            return digest(name + b"/" for name in sorted(os.listdir(os.fsencode(path))))
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return digest(iter(partial(file.read, _BLOCK), b""))
    except OSError:
        pass  # whoever reads it will report why
    return described.replace(" ", ",")
