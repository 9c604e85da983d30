#!/usr/bin/env python3
"""Copy a system, with its back ends adapted to the sides of unlabelled calls.

The calls should hold many different speakers: a voice that dominates them is taken for a property of the channel.

Example:
  adapt_system.py starter exp/my_calls/sides exp/adapted
"""

from pathlib import Path

from twowire.backend.adaptation import AdaptationOptions, adapt_verifier
from twowire.cli import Progress, run
from twowire.io import vectors
from twowire.io.archives import blame
from twowire.storage.sides import read_calls
from twowire.storage.verifiers import open_verifiers


def main(system_dir: str, sides_dir: str, out_dir: str, *, options: AdaptationOptions = AdaptationOptions()) -> None:
    system = open_verifiers(system_dir)
    calls = read_calls(Path(sides_dir), system)
    with Progress("recordings") as progress, blame(sides_dir):
        adapted = {}
        for gender, verifier in system.by_gender.items():
            own = vectors.stack(side.vector for sides in calls.by_gender[gender].values() for side in sides)
            adapted[gender] = adapt_verifier(verifier, own, options)
        system.copy_with(adapted, Path(out_dir))
        progress.add(len(calls.recordings))


if __name__ == "__main__":
    run(main)
