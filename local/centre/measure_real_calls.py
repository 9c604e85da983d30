#!/usr/bin/env python3
"""Print how well searching and accounts work on real calls whose speakers are known.

<calls-dir> has a FLAC file for each call, `people` with lines of `call agent caller`, and the turns in `rttm`. The
channels are summed. Everyone is listed from their first call, and is sought in the others. For accounts, each call is
checked against the account of every other call's caller, with the agents' names as the call log.

Example:
  local/centre/measure_real_calls.py --system=starter corpora/bank_calls exp/real
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from local.centre.figures import Figures
from local.centre.labels import Logs
from local.centre.searching import measure_search, stored_calls
from twowire.api import Index
from twowire.cli import run
from twowire.collection.archive import Notes
from twowire.collection.decisions import ACCOUNT_ANSWERS
from twowire.enrollment.sides import Call, Side
from twowire.index.archive import IndexArchive
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import read_rttm
from twowire.io.sheets.writing import write_sheet
from twowire.reports.stretches import moment_of
from twowire.simulation.lines import RATE
from twowire.turns import Turn

HALVES = 10


def moment(turns: list[Turn], speaker: str) -> float:
    """Return a second at which someone speaks alone."""
    own, others = ([turn for turn in turns if (turn.speaker == speaker) == is_own] for is_own in (True, False))
    return moment_of(Call("", 0, [Side("", "", np.empty(0), turns=each) for each in (own, others)]), 0)


def measure_accounts(index: Index, people: dict[str, list[str]], figures: Figures) -> None:
    """Make an account of every two calls, in which the first call's caller is the holder."""
    with index.directory.reading():
        archive, files = IndexArchive(index.directory), {x.id or 0: x.name for x in index.directory.files.all()}
        for first in files:
            pairs = [[first, second] for second in files if second != first]
            later = Notes(new=files.keys() - {first})
            for second, answer in archive.check_accounts(pairs, archive.batches, later)[["call", "answer"]][
                1::2
            ].tolist():
                (agent, holder), (its_agent, caller) = people[files[first]], people[files[second]]
                who = "holders" if caller == holder else "impostors"
                if who == "impostors" and (agent == caller or holder == its_agent):
                    who = "impostors, where one call's agent is the other's caller,"
                for group in {who, who + " with the same agent" * (agent == its_agent)}:
                    for decision in "same", "different":
                        figures.share(
                            f"Accounts: {group} who are {decision}", caller, ACCOUNT_ANSWERS[answer] == decision
                        )


def measure_labels(logs: Logs, people: dict[str, list[str]], figures: Figures) -> None:
    """Give half of the callers an account each, and look for all the other people. Do that for several halves."""
    callers, agents = sorted({caller for _, caller in people.values()}), {x: (own[0], "") for x, own in people.items()}
    for seed in range(HALVES):
        half = set(np.random.default_rng(seed).permutation(callers)[: len(callers) // 2])
        log = {file: (agent, caller * (caller in half)) for file, (agent, caller) in people.items()}
        for name, each in ("with", log), ("without", agents):
            for row, is_target in (trial for trial in logs.search(each) if trial[0].person not in half):
                if is_target:
                    figures.share(f"Labels: found, {name} accounts", row.person, row.decision == "yes")
                if row.decision == "yes":
                    figures.share(f"Labels: yes that are right, {name} accounts", row.person, is_target)


def main(
    calls_dir: Path, work_dir: Path, *, system: Annotated[str, "neural, starter or a system's folder"] = "starter"
) -> None:
    people = {f"{call}.wav": own for call, own in tables.read_tokens(calls_dir / "people").items()}
    turns, figures, known = read_rttm(calls_dir / "rttm"), Figures(), dict[str, str]()
    for file in people:
        samples = audio.read_audio((calls_dir / file).with_suffix(".flac"), RATE)
        audio.write_wav(work_dir / "calls" / file, samples, RATE, "ULAW")
    write_sheet(work_dir / "calls.csv", ["file", "agent"], ([file, agent] for file, (agent, _) in people.items()))
    with Index(work_dir / "index", system) as index:
        index.add_calls(work_dir / "calls", work_dir / "calls.csv")
        for file, own in people.items():
            for speaker in (each for each in own if each not in known):
                known[speaker] = file
                index.add_person(speaker, file, at=moment(turns[Path(file).stem], speaker))
        measure_search(index, known, people, figures)
        measure_accounts(index, people, figures)
        measure_labels(Logs(index, work_dir / "calls", known, people), people, figures)
        for file, call in stored_calls(index).items():
            is_poor = any(side.quality and side.quality.is_poor() for side in call.sides)
            figures.share("Calls noted as damaged", people[file][1], is_poor or bool(call.note))
    print(figures.as_table())


if __name__ == "__main__":
    run(main)
