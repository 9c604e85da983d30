"""Folders of audio files, and keys for the files in them."""

import os
import re
from collections import Counter
from pathlib import Path

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.audio import SUFFIXES
from twowire.io.log import skip

# Sound that libsndfile cannot decode. Such files are listed all the same, so that each is reported by name.
_UNDECODABLE = {".m4a", ".aac", ".wma", ".amr", ".mp4", ".webm", ".3gp", ".gsm", ".vox", ".mka"}


def find_audio(folder: Path) -> dict[str, Path]:
    """Return the audio files at any depth, by a key made from the path below `folder`. Hidden files are left out."""
    if folder.is_file():
        return {to_key(folder.stem): folder.absolute()}
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=lambda e: skip(e.filename, e.strerror), followlinks=True):
        journal.note_file("read", parent)
        visited.add(os.path.realpath(parent))
        folders[:] = sorted(f for f in folders if f[0] != "." and os.path.realpath(Path(parent, f)) not in visited)
        for name in names:
            if name[0] != "." and Path(name).suffix.lower() in SUFFIXES | _UNDECODABLE:
                found.append(Path(parent, name).relative_to(folder))
    if not found:
        raise InputError(f"{folder}: no audio files ({' '.join(sorted(SUFFIXES))})")
    files, uses = {}, Counter[str]()
    for path in sorted(found):
        key = stem = to_key("-".join(path.with_suffix("").parts))
        while key in files:
            uses[stem] += 1
            key = f"{stem}~{uses[stem] + 1}"
        files[key] = folder.absolute() / path
    return files


def to_key(name: str) -> str:
    """Replace what a key cannot hold: blanks, control characters and bytes that are not UTF-8."""
    return re.sub(r"[\s\x00-\x1f\ud800-\udfff]+|^#$", "_", name)
