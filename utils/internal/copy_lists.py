#!/usr/bin/env python3
"""Copy the named files from one folder to another. One that <source> lacks is deleted from <target>.

Example:
  copy_lists.py data/train exp/vectors utt2spk spk2gender
"""

import shutil
from pathlib import Path

from twowire.cli import run
from twowire.io import journal, ownership
from twowire.io.places import open_input, open_output


def main(source: Path, target: Path, *names: str) -> None:
    for name in names:
        if journal.exists(source / name):
            with open_input(source / name) as stream, open_output(target / name) as out:
                shutil.copyfileobj(stream, out)
        else:
            ownership.remove_stale(target / name)


if __name__ == "__main__":
    run(main)
