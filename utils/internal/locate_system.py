#!/usr/bin/env python3
"""Check that a system is whole, and print its folder.

Example:
  locate_system.py starter
"""

from twowire.cli import run
from twowire.storage.system_dir import SystemDir


def main(system_dir: str) -> None:
    print(SystemDir(system_dir).path.absolute())


if __name__ == "__main__":
    run(main)
