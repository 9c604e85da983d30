#!/usr/bin/env python3
"""Check, before any long work, that a cohort tree can answer some trials, and write the MFCC options that it needs.

Example:
  check_cohort_tree.py --level=4 --trials=data/trials exp/tree/cohort.tree exp/verify/mfcc.conf
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import log, run
from twowire.cohort_tree.scoring import BackgroundOptions
from twowire.errors import InputError
from twowire.io.kaldi import cohort_frames
from twowire.io.kaldi.trial_lists import read_trials
from twowire.storage import cohort_tree


def main(
    tree_file: Path,
    mfcc_conf_out: str,
    *,
    options: BackgroundOptions = BackgroundOptions(),
    trials: Annotated[str, "lines of `speaker test [target|nontarget]`"] = "",
) -> None:
    tree, origin = cohort_tree.load_tree(tree_file)
    options.check(tree)
    if trials:
        claimed = {trial.model for trial in read_trials(trials, set(tree.speakers))}
        if claimed.isdisjoint(tree.speakers):
            cause = f"speaker {min(claimed)} is not enrolled in {tree_file}" if claimed else "the file is empty"
            raise InputError(f"{trials}: no trial can be scored; {cause}")
    cohort_frames.write_options(mfcc_conf_out, origin.options)
    log(f"The tree has {len(tree.speakers)} speakers and {tree.depth} levels")


if __name__ == "__main__":
    run(main)
