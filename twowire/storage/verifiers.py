"""The back ends of a whole system, or of a folder that holds nothing else because another toolkit makes the vectors."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from twowire.backend.verifier import Verifier
from twowire.errors import InputError
from twowire.io import journal, tables
from twowire.io.places import open_input, open_output
from twowire.storage.backends import load_verifier, save_verifier
from twowire.storage.system import open_system

LABEL = "system_id"


def read_label(folder: Path) -> str | None:
    """Return the name of whatever made the vectors in a folder, if it says."""
    if not journal.exists(folder / LABEL):
        return None
    if (label := tables.read_map(folder / LABEL).get("system")) is None:
        raise InputError(f"{folder / LABEL}: expected the line `system NAME`")
    return label


def copy_label(source: Path, target: Path) -> None:
    """Tie the back ends in `target` to whatever made the vectors in `source`."""
    if label := read_label(source):
        tables.write_tokens(target / LABEL, {"system": label})
    else:
        (target / LABEL).unlink(missing_ok=True)


@dataclass(frozen=True)
class Verifiers:
    """`label` is what a folder of vectors must carry; `folders` holds each gender's files, relative to `path`."""

    path: Path
    label: str | None
    folders: Mapping[str, Path]
    by_gender: Mapping[str, Verifier]

    @property
    def id(self) -> str:
        """What enrolments are tied to. Without a label it is the LDA, which adaptation and recalibration keep."""
        projection = next(iter(self.by_gender.values())).backends["lda"].preprocessing.projection
        return self.label or hashlib.sha256(projection.tobytes()).hexdigest()[:16]

    def require_own(self, folder: Path) -> None:
        """Refuse a folder of vectors that another extractor made."""
        if not folder.is_dir():
            raise InputError(f"{folder}: no such directory")
        if (found := read_label(folder)) != self.label:
            theirs, ours = (label or f"no {LABEL}" for label in (found, self.label))
            raise InputError(f"{folder}: made with another system ({theirs}) than {self.path} ({ours})")

    def copy_with(self, changed: Mapping[str, Verifier], out: Path) -> None:
        """Copy the system, less its intermediate files, with other back ends or calibrations for some genders."""
        if out.resolve().is_relative_to(self.path.resolve()):
            raise InputError(f"{out}: the new system must lie outside {self.path}, which stays as it is")
        if (out / "system").exists() and open_system(out).id != self.id:
            raise InputError(f"{out}: holds another system, which would be lost")
        own = {self.folders[gender] for gender in changed}
        for source in sorted(self.path.rglob("*")):
            name = source.relative_to(self.path)
            replaced = name.parent in own and (name.suffix == ".backend" or name.name in ("calibration", "cohort"))
            if source.is_file() and not replaced and not {"work", "log", "skipped"} & set(name.parts):
                with open_input(source) as old, open_output(out / name) as new:
                    shutil.copyfileobj(old, new)
        for gender, verifier in changed.items():
            save_verifier(out / self.folders[gender], verifier)


def open_verifiers(name: str) -> Verifiers:
    """Open a system, `starter`, or the output of steps/train_backend.sh."""
    if journal.exists(Path(name, "calibration")):
        path, label, folders = Path(name), read_label(Path(name)), {"any": Path()}
    else:
        path, label, genders = open_system(name)
        folders = {gender: Path(gender) for gender in genders}
    return Verifiers(path, label, folders, {gender: load_verifier(path / own) for gender, own in folders.items()})
