#!/usr/bin/env python3
"""Print the cohort of one speaker, or of every speaker: a line with the speaker and then the other members.

Example:
  list-cohort.py --level=3 exp/tree/cohort.tree alice
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.io.places import open_text_output
from twowire.storage import cohort_tree


def main(
    tree_file: Path,
    speaker: str = "",
    *,
    level: Annotated[int, "levels up to the common ancestor; 0 lists just who is enrolled"] = 4,
) -> None:
    tree, _ = cohort_tree.load_tree(tree_file)
    with Progress("speakers") as progress, open_text_output("-") as out:
        for name in progress.over([speaker] if speaker else sorted(tree.speakers)):
            leaf = tree.leaf(name)
            others = sorted(tree.speakers[other] for other in tree.cohort(leaf, level)) if level else []
            print(name, *others, file=out)


if __name__ == "__main__":
    run(main)
