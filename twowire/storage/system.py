"""A trained system: a folder of models, and the manifest that says they belong together."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.io import journal, tables
from twowire.io.places import open_input
from twowire.storage import store

STARTER = Path(__file__).parents[1] / "starter"
GENDERS = ("any", "f", "m")
_MANIFEST = "system"
_HEAD = 1 << 20  # bytes; our own files begin with a hash of the rest, and a UBM is about this size


class SystemDir(NamedTuple):
    """`id` changes with whatever determines the speaker vectors, but not with the back ends or the diarizer."""

    path: Path
    id: str
    genders: tuple[str, ...]

    def route(self, gender: str) -> str:
        """Return the folder of the models for a target of this gender."""
        if "any" in self.genders:
            return "any"
        if gender not in self.genders:
            raise InputError(f"{self.path} is gender-dependent: give the target's gender, {' or '.join(self.genders)}")
        return gender

    def mark(self, folder: Path) -> None:
        """Label a folder of vectors as this system's, so that another refuses them."""
        tables.write_tokens(folder / "system_id", {"system": self.id})


def _fingerprint(path: Path, genders: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for file in [path / "mfcc.conf", *(file for gender in genders for file in sorted((path / gender).glob("final.*")))]:
        with open_input(file) as stream:
            digest.update(file.relative_to(path).as_posix().encode() + stream.read(_HEAD))
    return digest.hexdigest()[:16]


def seal(path: Path, genders: tuple[str, ...]) -> SystemDir:
    """Declare that the models now in `path` are complete."""
    system = SystemDir(path, _fingerprint(path, genders), genders)
    store.save(path / _MANIFEST, "system", {}, system_id=system.id, genders=genders)
    return system


def open_system(name: str | Path) -> SystemDir:
    """Check the system in a folder, or the one that ships with twowire if `name` is "starter"."""
    path = Path(name)
    if name == "starter" and not journal.exists(path / _MANIFEST):
        path = STARTER
    if not journal.exists(path / _MANIFEST):
        raise InputError(f"{path}: not a finished system; train one with steps/train_system.sh, or use `starter`")
    meta = store.load(path / _MANIFEST, "system").meta
    system = SystemDir(path, meta["system_id"], tuple(meta["genders"]))
    if _fingerprint(path, system.genders) != system.id:
        raise InputError(f"{path}: its models changed after it was trained; run steps/train_system.sh to the end")
    return system
