"""A copy of a system with other back ends, as adaptation and recalibration make it."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from twowire.backend.verifier import Verifier
from twowire.errors import InputError
from twowire.io import ownership
from twowire.io.places import open_input, open_output
from twowire.storage.backends import save_verifier
from twowire.system import System

_NOT_COPIED = {"work", "log", "skipped", ownership.MARKS}


def copy_system(system: System, changed: Mapping[str, Verifier], out: Path) -> None:
    """Copy the system, less its intermediate files, with other back ends or calibrations for some genders."""
    if out.resolve().is_relative_to(system.path.resolve()):
        raise InputError(f"{out}: the new system must lie outside {system.path}, which stays as it is")
    if (out / "system").exists() and System(out).id != system.id:
        raise InputError(f"{out}: holds another system, which would be lost")
    folders = {gender: system.folder(gender).relative_to(system.path) for gender in changed}
    for source in sorted(system.path.rglob("*")):
        name = source.relative_to(system.path)
        replaced = name.parent in folders.values() and (
            name.suffix == ".backend" or name.name in ("calibration", "cohort")
        )
        if source.is_file() and not replaced and _NOT_COPIED.isdisjoint(name.parts):
            with open_input(source) as old, open_output(out / name) as new:
                shutil.copyfileobj(old, new)
    for gender, verifier in changed.items():
        save_verifier(out / folders[gender], verifier)
