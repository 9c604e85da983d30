#!/usr/bin/env python3
"""Enrol, as the model `target`, the speaker whom the calls that analyse-calls.py analysed share.

Example:
  enroll-analysed.py starter exp/work/enroll exp/enrollment
"""

from pathlib import Path
from typing import Annotated, Literal

from twowire.api import Call, System
from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.reports.analyses import read_listing


def read_samples(analysed_dir: str) -> list[Call]:
    samples = [listed.load() for listed in read_listing(Path(analysed_dir))] if analysed_dir else []
    for sample in samples:
        if sample.problem:
            raise InputError(f"the sample {sample.call.name} cannot be used: {sample.problem}")
    return [sample.call for sample in samples]


def main(
    system_dir: str,
    analysed_dir: str,
    enroll_out: str,
    *,
    gender: Annotated[Literal["any", "f", "m"], "The target's gender, for a gender-dependent system"] = "any",
    target_sample: Annotated[str, "Analysed recordings of the target alone"] = "",
    exclude_sample: Annotated[str, "Analysed recordings of people who are not the target"] = "",
) -> None:
    system = System(system_dir, gender)
    calls: dict[Path, Call] = {}
    with Progress("calls") as progress:
        for listed in progress.over(read_listing(Path(analysed_dir))):
            call, _, problem = listed.load()
            if problem:
                progress.skip(listed.path, problem)
            elif calls.setdefault(listed.entry, call) is not call:  # in two copies, both speakers would recur
                warn(f"{listed.path} is a copy of {calls[listed.entry].name}, and counts once")
        if len(calls) == 1 and not (target_sample or exclude_sample):
            raise InputError(
                "one usable call cannot show which of its speakers is the target: "
                "add another, or give --target-sample or --exclude-sample"
            )
        enrollment = system.enroll(calls.values(), read_samples(target_sample), read_samples(exclude_sample))
        system.save({"target": enrollment}, enroll_out)


if __name__ == "__main__":
    run(main)
