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

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.cli.archive import Archive
from twowire.collection.agents import Agents, Clues
from twowire.collection.watchlist import Sought, Watchlist
from twowire.enrollment.sides import Block
from twowire.io.kaldi.words import encode
from twowire.io.text import read_keyed_lines
from twowire.storage.enrollments import load_enrollments
from twowire.storage.hits import write_hits
from twowire.storage.subsets import read_batches
from twowire.types import Array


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
    archive = Archive(system_dir, sides_dirs)
    system = archive.system
    models, rivals = (load_enrollments(Path(x), system.id) if x else {} for x in (enroll_dir, rejected))
    kept, exempt = (
        {key for _, key, _ in read_keyed_lines(x, allow_bare=True)} if x else set() for x in (keep_calls, sought_agents)
    )
    people = [
        Sought(gender, own.voices, rivals[name].enrollment.target.sides if name in rivals else (), name in exempt)
        for name, (gender, own) in models.items()
    ]
    collections = archive.collections(collection, *(each.gender for each in people))
    staff = archive.staff(agents)
    known = {gender: Agents(model, staff.get(gender, {})) for gender, model in collections.items()}
    watchlist = Watchlist(system.verifiers, collections, people, known)
    names, wanted = [encode([])], list[int]()

    def batches() -> Iterator[tuple[Array, Mapping[str, Block], Clues]]:
        count = 0
        for calls, blocks, clues in read_batches(archive.subsets(job, num_jobs), system.dims(*watchlist.genders)):
            names.append(encode(calls))
            wanted.extend(number for number, call in enumerate(calls, count) if call in kept)
            yield np.arange(count, count := count + len(calls)), blocks, clues

    hits = watchlist.search(batches(), best, above, wanted)
    write_hits(hits_out, hits, encode(models), np.concatenate(names))


if __name__ == "__main__":
    run(main)
