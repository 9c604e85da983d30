#!/usr/bin/env python3
"""Finish a sides directory with the calls that runs of extract-sides.py listed, and delete all others from it.

Example:
  join-sides.py starter exp/sides exp/keys.1 exp/keys.2
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.io.kaldi import tables
from twowire.jobs.parts import join_parts
from twowire.storage.system_dir import SystemDir


def main(
    system_dir: str, sides_dir: Path, *keys: Path, copies: Annotated[str, "table of `call first-of-its-copies`"] = ""
) -> None:
    wanted = {name: rest for path in keys for name, rest in tables.read_tokens(path).items()}
    count = join_parts(SystemDir(system_dir), wanted, tables.read_map(Path(copies)) if copies else {}, sides_dir)
    log(f"Done {count} of {len(wanted)} calls")


if __name__ == "__main__":
    run(main)
