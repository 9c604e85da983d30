#!/usr/bin/env python3
"""Copy a system, with its back ends adapted to the sides of unlabelled calls.

The calls should hold many different speakers: a voice that dominates them is taken for a property of the channel.

Example:
  adapt_system.py starter exp/my_calls/sides exp/adapted
"""

from pathlib import Path

from twowire.backend.adaptation import AdaptationOptions, adapt_verifier
from twowire.cli import Progress, run
from twowire.cli.copies import copy_system
from twowire.errors import blame
from twowire.io.kaldi import vectors
from twowire.storage.system_dir import SystemDir


def main(system_dir: str, sides_dir: str, out_dir: str, *, options: AdaptationOptions = AdaptationOptions()) -> None:
    system = SystemDir(system_dir)
    by_gender = {gender: system.read_sides(Path(sides_dir), gender).calls for gender in system.genders}
    with Progress("recordings") as progress, blame(sides_dir):
        adapted = {}
        for gender, verifier in system.verifiers.items():
            own = vectors.stack(side.vector for call in by_gender[gender].values() for side in call.sides)
            adapted[gender] = adapt_verifier(verifier, own, options)
        copy_system(system, adapted, Path(out_dir))
        progress.add(len(by_gender[system.genders[0]]))


if __name__ == "__main__":
    run(main)
