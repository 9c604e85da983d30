#!/usr/bin/env python3
"""Write the manifest that marks a system as complete. The genders are `any`, or `f` and `m`.

Example:
  seal_system.py exp/system f m
"""

from pathlib import Path

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.storage import manifest


def main(system_dir: str, *genders: str) -> None:
    with Progress("sets of models") as progress:
        for gender in progress.over(genders):
            if gender not in manifest.GENDERS or not any(Path(system_dir, gender).glob("final.*")):
                raise InputError(f"{system_dir}: no models for the gender '{gender}'")
        manifest.seal(Path(system_dir), genders)


if __name__ == "__main__":
    run(main)
