#!/usr/bin/env python3
"""Print the memory that a job needs to hold every side of some sides directories, as launchers take it.

Example:
  archive_memory.py exp/sides_2025 exp/sides_2026
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.collection.accounts import FILES_IN_A_PASS
from twowire.storage.batches import Selection

PROGRAM_BYTES, SIDE_BYTES = 1 << 29, 1 << 13  # linking the starter's vectors takes 6 kB a side


def main(*sides_dirs: Path, accounts: Annotated[bool, "for checking accounts, which holds only some"] = False) -> None:
    sizes = [len(own) for folder in sides_dirs for own in Selection.open(folder).reco2side.values()]
    held = min(FILES_IN_A_PASS / max(len(sizes), 1), 1) if accounts else 1
    print(f"{(PROGRAM_BYTES + int(held * sum(sizes)) * SIDE_BYTES) >> 20}M")


if __name__ == "__main__":
    run(main)
