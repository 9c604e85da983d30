#!/usr/bin/env python3
"""Arrange speaker models into a new cohort tree. Given an old tree as <models>, it regroups all of its speakers.

Example:
  build-cohort-tree.py --method=top-down exp/tree/cohort.tree exp/models.1 exp/models.2
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.cohort_tree import growth
from twowire.cohort_tree.grouping import Method
from twowire.errors import InputError
from twowire.storage import cohort_tree


def main(
    tree_out: Path,
    *models: str,
    method: Annotated[Method, "pair the closest nodes level by level, or split the whole set in two"] = "bottom-up",
) -> None:
    stack, origin = cohort_tree.load_models(models)
    with cohort_tree.locked(tree_out):
        if tree_out.exists():
            raise InputError(f"{tree_out}: already exists; add speakers to a tree with grow-cohort-tree.py")
        tree = growth.build(list(origin.fingerprints), stack, method)
        cohort_tree.save_tree(tree_out, tree, origin)
    log(f"Built a tree of {len(tree.speakers)} speakers and {tree.depth} levels")


if __name__ == "__main__":
    run(main)
