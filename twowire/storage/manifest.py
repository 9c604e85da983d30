"""A system's manifest: the kinds of its parts, and checksums which show that its models belong together."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io import journal, ownership
from twowire.io.content import digest, file_digest
from twowire.io.places import open_input
from twowire.storage import store

STARTER = Path(__file__).parents[1] / "starter"
GENDERS = ("any", "f", "m")
FILE, KIND, VERSION = "system", "system", 3  # version 2 had no companions
COMPANIONS = "with"
SEGMENTATION = "diarizer/final.onnx"
_VERSION1_HEAD = 1 << 20


class Manifest(NamedTuple):
    """`own_id` changes with whatever determines its own extractor's vectors, and with either ONNX model.

    `companions` has the ids of the whole systems in COMPANIONS, by folder. Their vectors follow its own in each side's.
    """

    own_id: str
    genders: tuple[str, ...]
    diarizer: str = "ivector"
    extractor: str = "ivector"
    companions: Mapping[str, str] = {}

    @property
    def id(self) -> str:
        """What its vectors are labelled with. Back ends do not change it."""
        ids = self.own_id, *self.companions.values()
        return digest(each.encode() for each in ids)[:16] if self.companions else self.own_id


def seal(
    path: Path,
    genders: tuple[str, ...],
    diarizer: str = "ivector",
    extractor: str = "ivector",
    companions: Sequence[Path] = (),
) -> Manifest:
    """Declare that the models now in `path` are complete. If the extractors are as they were, so is the id."""
    checksums = _checksums(path, genders)
    own_id = digest(f"{pair}".encode() for pair in checksums.items())[:16]
    with suppress(InputError):
        if (old := read_manifest(path)).genders == genders:
            own_id = old.own_id
    ids = {folder.name: read_manifest(folder).id for folder in companions}
    parts = {"diarizer": diarizer, "extractor": extractor, "companions": ids}
    store.save(path / FILE, KIND, {}, version=VERSION, system_id=own_id, genders=genders, checksums=checksums, **parts)
    return Manifest(own_id, genders, diarizer, extractor, ids)


def system_files(path: Path) -> list[Path]:
    """Return the files of a system, less its logs and intermediate files, as paths below its folder."""
    names = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
    return [name for name in names if {"work", "log", "skipped", ownership.MARKS}.isdisjoint(name.parts)]


def read_manifest(path: Path) -> Manifest:
    """Read a manifest, and refuse the system unless its extractors are whole and are the ones that it names."""
    if not journal.exists(path / FILE):
        raise InputError(
            f"{path}: not a finished system; train one with steps/train_system.sh, or use `starter` or `neural`"
        )
    stored = store.load(path / FILE, KIND, version=VERSION)
    manifest = Manifest(stored.meta["system_id"], tuple(stored.meta["genders"]))
    if stored.version == 1:
        changed = [] if _version1_id(path, manifest.genders) == manifest.own_id else ["a file"]
    else:
        manifest = manifest._replace(diarizer=stored.meta["diarizer"], extractor=stored.meta["extractor"])
        manifest = manifest._replace(companions=stored.meta.get("companions", {}))
        changed = sorted(dict(_checksums(path, manifest.genders).items() ^ stored.meta["checksums"].items()))
    changed += [
        f"{COMPANIONS}/{x}" for x, own in manifest.companions.items() if read_manifest(path / COMPANIONS / x).id != own
    ]
    if changed:
        raise InputError(
            f"{path}: its models changed after it was made: {changed[0]} is damaged or was replaced; "
            "restore it, or run the step that made the system to the end"
        )
    return manifest


def _extractor_files(path: Path, genders: tuple[str, ...]) -> dict[str, Path]:
    files = [path / "mfcc.conf", *(file for gender in genders for file in sorted((path / gender).glob("final.*")))]
    files += path.glob(SEGMENTATION)  # unlike our own formats, it carries no checksum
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
