"""A system's manifest: the kinds of its parts, and checksums which show that its models belong together."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io import journal
from twowire.io.content import digest, file_digest
from twowire.io.places import open_input
from twowire.storage import hub, neural, store

STARTER = Path(__file__).parents[1] / "starter"
GENDERS = ("any", "f", "m")
FILE, KIND, VERSION = "system", "system", 2
_VERSION1_HEAD = 1 << 20


class Manifest(NamedTuple):
    """`id` changes with whatever determines the speaker vectors and with either ONNX model, but not with back ends."""

    id: str
    genders: tuple[str, ...]
    diarizer: str = "ivector"
    extractor: str = "ivector"


def locate(name: str | Path) -> Path:
    """Return the folder of a system. One of the user's own wins over the one that twowire provides under that name."""
    if name not in ("starter", "neural") or journal.exists(Path(name, FILE)):
        return Path(name)
    if name == "starter":
        return STARTER
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = cache / "twowire" / f"neural-{hub.EMBEDDING.sha256[:8]}-{hub.SEGMENTATION.sha256[:8]}"
    if not (path / FILE).exists():
        make_neural(path)
    return path


def make_neural(path: Path, embedding: Path | None = None, segmentation: Path | None = None) -> Manifest:
    """Make a system of two ONNX files, fetching whichever is not given. It has no back ends."""
    if any(file.suffix != ".onnx" for file in path.glob("*/final.*")):
        raise InputError(f"{path}: holds a trained system; name another folder")
    neural.save_models(path, embedding, segmentation)
    return seal(path, ("any",), "neural", "neural")


def seal(path: Path, genders: tuple[str, ...], diarizer: str = "ivector", extractor: str = "ivector") -> Manifest:
    """Declare that the models now in `path` are complete. If the extractors are as they were, so is the id."""
    checksums = _checksums(path, genders)
    manifest = Manifest(digest(f"{pair}".encode() for pair in checksums.items())[:16], genders, diarizer, extractor)
    with suppress(InputError):
        if (old := read_manifest(path)).genders == genders:
            manifest = manifest._replace(id=old.id)
    parts = {"diarizer": diarizer, "extractor": extractor}
    store.save(
        path / FILE, KIND, {}, version=VERSION, system_id=manifest.id, genders=genders, checksums=checksums, **parts
    )
    return manifest


def read_manifest(path: Path) -> Manifest:
    """Read a manifest, and refuse the system unless its extractors are whole and are the ones that it names."""
    if not journal.exists(path / FILE):
        raise InputError(
            f"{path}: not a finished system; train one with steps/train_system.sh, or use `starter` or `neural`"
        )
    stored = store.load(path / FILE, KIND, version=VERSION)
    manifest = Manifest(stored.meta["system_id"], tuple(stored.meta["genders"]))
    if stored.version == 1:
        changed = [] if _version1_id(path, manifest.genders) == manifest.id else ["a file"]
    else:
        manifest = manifest._replace(diarizer=stored.meta["diarizer"], extractor=stored.meta["extractor"])
        changed = sorted(dict(_checksums(path, manifest.genders).items() ^ stored.meta["checksums"].items()))
    if changed:
        raise InputError(
            f"{path}: its models changed after it was made: {changed[0]} is damaged or was replaced; "
            "restore it, or run the step that made the system to the end"
        )
    return manifest


def _extractor_files(path: Path, genders: tuple[str, ...]) -> dict[str, Path]:
    files = [path / "mfcc.conf", *(file for gender in genders for file in sorted((path / gender).glob("final.*")))]
    files += path.glob(neural.SEGMENTATION)  # unlike our own formats, it carries no checksum
    return {file.relative_to(path).as_posix(): file for file in files if journal.exists(file)}


def _checksums(path: Path, genders: tuple[str, ...]) -> Mapping[str, str]:
    return {name: file_digest(file) for name, file in _extractor_files(path, genders).items()}


def _version1_id(path: Path, genders: tuple[str, ...]) -> str:
    """Version 1 hashed only the head of each file. The files' own checksums cover the rest when they are read."""
    total = hashlib.sha256()
    for name, file in _extractor_files(path, genders).items():
        with open_input(file) as stream:
            total.update(name.encode() + stream.read(_VERSION1_HEAD))
    return total.hexdigest()[:16]
