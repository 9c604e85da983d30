#!/usr/bin/env python3
"""Check a system, and print its id, its genders and its folder, a line each.

Example:
  system_info.py starter
"""

from twowire.cli import run
from twowire.storage.system import open_system


def main(system_dir: str) -> None:
    system = open_system(system_dir)
    print(system.id, " ".join(system.genders), system.path.absolute(), sep="\n")


if __name__ == "__main__":
    run(main)
