#!/usr/bin/env python3
"""Check a system and a task directory, and write the lists that local/run_experiment.sh works through.

`conditions`, `enrolments` and `runs` have a line for each piece of work. The other files are their inputs.

Example:
  local/summed/plan_experiment.py exp/system data/task exp/lists
"""

from pathlib import Path
from typing import Annotated

from local.summed.experiment import CONDITIONS
from local.summed.plan import Plan
from twowire.cli import Progress, run, warn
from twowire.errors import InputError
from twowire.io import places
from twowire.io.kaldi import tables
from twowire.io.kaldi.task import read_references, read_task, write_answers
from twowire.storage.system_dir import SystemDir


def main(
    system_dir: str,
    task_dir: Path,
    out_dir: Path,
    *,
    sides: Annotated[str, "folder with a sides directory for each condition, if they are made already"] = "",
) -> None:
    system, task = SystemDir(system_dir), read_task(task_dir)
    backends = set.intersection(*(set(verifier.backends) for verifier in system.verifiers.values()))
    if not backends:
        raise InputError(
            f"{system_dir}: the paper's tables need back ends; give --train-data, or for another toolkit's vectors "
            "train them with steps/train_backend.sh"
        )
    conditions = [name for name in CONDITIONS if not sides or Path(sides, name).is_dir()]
    for name in conditions if sides else ():
        system.require_label(Path(sides, name))
    plan = Plan(task, read_references(task_dir), conditions, backends)
    if not plan.runs:
        raise InputError(
            f"{sides}: expected a sides directory for enrolment and one for test, such as 3summed2 and summed2"
        )
    if lacking := [name for name in CONDITIONS if name not in plan.recordings]:
        warn(f"There are no reference turns, single channels or sides for {', '.join(lacking)}: marked unavailable")
    for name, keys in plan.recordings.items():
        places.write_text(out_dir / f"{name}.calls", "".join(f"{key}\n" for key in sorted(keys)))
    for name, models in plan.models.items():
        tables.write_tokens(out_dir / f"{name}.model2reco", models)
    for pairing, answers in plan.trials.items():
        write_answers(out_dir / f"{'_'.join(pairing)}.trials", answers)

    tables.write_tokens(out_dir / "conditions", {name: CONDITIONS[name] for name in plan.recordings})
    tables.write_tokens(out_dir / "enrolments", {each.name: (*each, each.backend) for each in plan.enrolments})
    with Progress("runs") as progress:
        lines = {r.name: (r.enrolment.name, "_".join(r.pairing), r.test, r.backend, r.combine) for r in plan.runs}
        tables.write_tokens(out_dir / "runs", lines)
        progress.add(len(lines))


if __name__ == "__main__":
    run(main)
