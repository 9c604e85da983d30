#!/usr/bin/env python3
"""Remove speakers from a cohort tree, in place, with their distances and their share of the inner nodes' models.

For a directory made by steps/enroll_gmm.sh use steps/remove_gmm.sh, which clears its logs and unfinished work too.

Example:
  prune-cohort-tree.py exp/tree/cohort.tree alice bob
"""

from pathlib import Path

from twowire.cli import log, run
from twowire.cohort_tree import growth
from twowire.storage import cohort_tree


def main(tree_file: Path, *speakers: str) -> None:
    with cohort_tree.locked(tree_file):
        tree, origin = cohort_tree.load_tree(tree_file)
        tree = growth.prune(tree, speakers)
        cohort_tree.save_tree(tree_file, tree, origin)
    log(f"Removed {len(set(speakers))} speakers; the tree has {len(tree.speakers)}")


if __name__ == "__main__":
    run(main)
