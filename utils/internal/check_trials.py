#!/usr/bin/env python3
"""Check, before any audio is read, the options of scoring, and that trials name enrolled models and calls.

Example:
  check_trials.py exp/system exp/enroll data/test data/trials
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run, warn
from twowire.cli.trials import TrialOptions, names_utterances, utterance_models
from twowire.errors import InputError
from twowire.io.kaldi import datadir
from twowire.io.kaldi.trial_lists import read_trials
from twowire.io.log import too_many
from twowire.storage.enrollments import load_enrollments
from twowire.storage.system_dir import SystemDir


def main(
    system_dir: str,
    enroll_dir: str,
    data_dir: str,
    trials: str,
    *,
    options: TrialOptions = TrialOptions(),
    summed: Annotated[bool, "Trials name whole recordings; if false, utterances"] = True,
    max_skipped: Annotated[float, "Largest share of the trials that may name something unknown"] = 0.1,
) -> None:
    options.check(system := SystemDir(system_dir))
    enrolled = load_enrollments(Path(enroll_dir), *system.ids)
    calls = datadir.read(Path(data_dir), leave=datadir.FEATURE_TABLES).calls(summed)
    models = {*utterance_models(enrolled, {}), *calls} if names_utterances(Path(trials), enrolled) else set(enrolled)
    unknown, first = 0, ""
    with Progress("trials") as progress:
        for line, model, test, _ in progress.over(read_trials(Path(trials), models, calls)):
            if model not in models or test not in calls:
                unknown += 1
                cause = f"no call {test} in {data_dir}" if model in models else f"no model {model} in {enroll_dir}"
                first = first or f"{trials}, line {line}: {cause}"
        message = f"{first} ({unknown} of {progress.done} trials cannot be scored)"
        if too_many(unknown, progress.done, max_skipped):
            raise InputError(message)
        if unknown:
            warn(message)


if __name__ == "__main__":
    run(main)
