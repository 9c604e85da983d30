"""A copy of a system with other back ends, as adaptation and recalibration make it."""

from collections.abc import Mapping
from pathlib import Path

from twowire.backend.verifier import Verifier
from twowire.errors import InputError
from twowire.io.places import concatenate
from twowire.storage.backends import save_verifier
from twowire.storage.manifest import system_files
from twowire.storage.system_dir import SystemDir


def check_copy(system: SystemDir, out: Path) -> None:
    if out.resolve().is_relative_to(system.path.resolve()):
        raise InputError(f"{out}: the new system must lie outside {system.path}, which stays as it is")
    if (out / "system").exists() and SystemDir(out).id != system.id:
        raise InputError(f"{out}: holds another system, which would be lost")


def copy_system(system: SystemDir, changed: Mapping[str, Verifier], out: Path) -> None:
    """Copy the system, less its intermediate files, with other back ends or calibrations for some genders."""
    check_copy(system, out)
    folders = {gender: system.folder(gender).relative_to(system.path) for gender in changed}
    for name in system_files(system.path):
        replaced = name.parent in folders.values() and (
            name.suffix == ".backend" or name.name in ("calibration", "cohort")
        )
        if not replaced:
            concatenate(out / name, system.path / name)
    for gender, verifier in changed.items():
        save_verifier(out / folders[gender], verifier)
