#!/usr/bin/env python3
"""Score every enrolled model against every call of some sides directories, and keep the hits that matter.

<hits-out> gets lines of `model call score side voice alike flaw`, each model's best first. The score is a
log-likelihood ratio. The side is its place in reco2side, and the voice its place in the enrolment, both from 0.
`alike` is a bit mask of the sides that score above 0. `flaw` is above 0 if the person could be missed, because the
audio is poor or short, or the call has many speakers. For probabilities and decisions, give the first two columns to
score-calls.py as its trials.

Example:
  search-calls.py starter exp/collection exp/enroll exp/hits exp/sides_2025 exp/sides_2026
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.cli.archive import SidesDirs
from twowire.collection.archive import Sought
from twowire.io.kaldi.words import encode
from twowire.io.text import read_keyed_lines
from twowire.storage.enrollments import load_enrollments
from twowire.storage.hits import write_hits


def main(
    system_dir: str,
    collection: Path,
    enroll_dir: Path,
    hits_out: str,
    *sides_dirs: Path,
    above: Annotated[float, "keep every hit that scores more than this"] = 0.0,
    best: Annotated[int, "also keep so many of each model's best"] = 100,
    keep_calls: Annotated[str, "list of calls whose hits are all kept"] = "",
    agents: Annotated[str, "enrolments of agents, whose sides are left out of the search"] = "",
    sought_agents: Annotated[str, "list of the models who are agents themselves, and are looked for there too"] = "",
    rejected: Annotated[str, "enrolments that hold, under a model's name, sides that were wrongly taken for it"] = "",
    job: Annotated[int, "number of this job, from 1; it searches its share of the directories"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
) -> None:
    calls = SidesDirs(system_dir, sides_dirs, job, num_jobs)
    models, rivals = (load_enrollments(Path(x), calls.system.id) if x else {} for x in (enroll_dir, rejected))
    kept, exempt = (
        {key for _, key, _ in read_keyed_lines(x, allow_bare=True)} if x else set() for x in (keep_calls, sought_agents)
    )
    wanted, names, parts = [number for number, call in enumerate(calls.names) if call in kept], list[str](), []
    for gender in sorted({model.gender for model in models.values()}):
        own = {name: model.enrollment for name, model in models.items() if model.gender == gender}
        people = [
            Sought(each.voices, rivals[name].enrollment.target.sides if name in rivals else (), name in exempt)
            for name, each in own.items()
        ]
        hits = calls.archive(collection, agents, gender).search(people, calls.batches(gender), best, above, wanted)
        hits["person"] += len(names)
        names += own
        parts.append(hits)
    write_hits(hits_out, np.concatenate(parts), encode(names), encode(calls.names))


if __name__ == "__main__":
    run(main)
