#!/usr/bin/env python3
"""Add speaker models to a cohort tree, in place. No model is retrained and no stored distance is computed again.

Example:
  grow-cohort-tree.py exp/tree/cohort.tree exp/new_models
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.cohort_tree import growth
from twowire.errors import InputError
from twowire.storage import cohort_tree


def main(
    tree_file: Path,
    *models: str,
    replace: Annotated[bool, "let a new model take the place of an enrolled speaker's"] = False,
) -> None:
    stack, new = cohort_tree.load_models(models)
    with cohort_tree.locked(tree_file):
        tree, old = cohort_tree.load_tree(tree_file)
        old.require(new.options, models[0])
        if again := sorted(new.fingerprints.keys() & old.fingerprints.keys()):
            if not replace:
                raise InputError(f"speaker {again[0]} is already in {tree_file}; --replace=true takes the new model")
            tree = growth.prune(tree, again)
        if len(stack):
            tree = growth.grow(tree, list(new.fingerprints), stack)
            cohort_tree.save_tree(tree_file, tree, old._replace(fingerprints={**old.fingerprints, **new.fingerprints}))
    log(f"Added {len(stack) - len(again)} speakers and replaced {len(again)}; the tree has {len(tree.speakers)}")


if __name__ == "__main__":
    run(main)
