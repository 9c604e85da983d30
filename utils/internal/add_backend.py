#!/usr/bin/env python3
"""Copy a system, with the back ends in <backend-dir>. Without that, only check that it could be done.

Example:
  add_backend.py neural exp/neural_plda exp/neural_plda/work/backend
"""

from pathlib import Path

from twowire.cli import run
from twowire.cli.copies import check_copy, copy_system
from twowire.errors import InputError
from twowire.storage.backends import load_verifier
from twowire.storage.system_dir import SystemDir


def main(system_dir: str, out_dir: Path, backend_dir: str = "") -> None:
    check_copy(system := SystemDir(system_dir), out_dir)
    if system.genders != ("any",):
        raise InputError(f"{system_dir} is gender-dependent; train each gender's back ends with steps/train_backend.sh")
    if backend_dir:
        copy_system(system, {"any": load_verifier(Path(backend_dir))}, out_dir)


if __name__ == "__main__":
    run(main)
