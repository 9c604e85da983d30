#!/usr/bin/env python3
"""Find each model's target among the sides of its calls, and store the enrolments.

<model2reco> has a line for each model: its name, then its calls.

Example:
  select-targets.py exp/system exp/enroll/sides data/enroll/model2reco exp/enroll
"""

from pathlib import Path

from twowire.cli import Progress, run
from twowire.cli.requests import RequestOptions, Requests
from twowire.collection.enroll import EnrollOptions
from twowire.errors import InputError
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.system import System, enroll_and_warn


def main(
    system_dir: str,
    sides_dir: str,
    model2reco: str,
    out_dir: str,
    *,
    options: EnrollOptions = EnrollOptions(),
    inputs: RequestOptions = RequestOptions(),
) -> None:
    system = System(system_dir, vectors=Path(sides_dir))
    for verifier in system.verifiers.values():
        options.check(verifier, bool(inputs.target_sample or inputs.exclude_sample))
    requests = Requests(system, Path(sides_dir), Path(model2reco), inputs)
    models: dict[str, Enrolled] = {}
    refusals = []
    with Progress("models", len(requests.models)) as progress:
        for model in requests.models:
            progress.add()
            try:
                gender, calls, targets, excluded = requests.of(model)
                enrollment = enroll_and_warn(system.verifiers[gender], calls, targets, excluded, options, model)
                models[model] = Enrolled(gender, enrollment)
            except InputError as error:
                progress.skip(model, error)
                refusals.append(f"{model}: {error}")
        if not models:
            raise InputError(refusals[0] if refusals else f"{model2reco}: there are no models in it")
        save_enrollments(Path(out_dir), models, system.id)


if __name__ == "__main__":
    run(main)
