#!/usr/bin/env python3
"""Before a long run: refuse training data that holds evaluation audio, and print the memory and disk it will need.

The estimate is for the paper's method. A recording of unknown length counts as five minutes.

Example:
  local/corpora/check_training_plan.py --evaluation=/corpora/LDC2011S08 data/train data/task exp
"""

import os
import re
import shutil
from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import log, run, warn
from twowire.errors import InputError
from twowire.io.kaldi import datadir
from twowire.io.kaldi.specifiers import split_selection
from twowire.io.kaldi.task import Task, read_task
from twowire.io.places import is_command
from twowire.ivector import memory

FEATURE_DIM = 60
RAW_BYTES_A_SECOND = 100 * 4 * 21  # 20 MFCCs and a speech decision
READY_BYTES_A_SECOND = 50 * 4 * FEATURE_DIM  # a side of a call is speech half of the time
USUAL_SECONDS = 300
KEPT_EXTRACTORS = 8  # one an iteration, and the copies of the last


def files_in(entry: str) -> list[Path]:
    place = split_selection(entry)[0]
    return [Path(word) for word in (re.findall(r"[^\s'\"|]+\.\w+", place) if is_command(place) else [place])]


def refuse_overlap(data: datadir.DataDir, task: Task, roots: list[str]) -> None:
    """A file counts as evaluation audio if it lies under one of `roots`, or is a copy with the same name."""
    folders = [os.path.realpath(root) for root in roots if root]
    names = {path.stem.lower() for audio in task.audio.values() for entry in audio.values() for path in files_in(entry)}
    for key, entry in data.tables["wav.scp"].items():
        for path in files_in(entry):
            if path.stem.lower() in names or any(map(path.resolve().is_relative_to, folders)):
                raise InputError(f"the training recording {key} is {path}, which belongs to the evaluation corpus")


def main(
    train_data: Path,
    task_dir: Path,
    work_dir: Path,
    *,
    evaluation: Annotated[str, "folders of the evaluation corpus, separated by colons"] = "",
    gender: Annotated[Literal["f", "m"], "of the extractor"] = "f",
    num_gauss: Annotated[int, "Gaussians in the UBM"] = 2048,
    ivector_dim: Annotated[int, "dimension of the i-vectors"] = 800,
    num_jobs: Annotated[int, "parallel jobs"] = 1,
    estimate: Annotated[bool, "false only checks the data"] = True,
) -> None:
    data, task = datadir.read(train_data), read_task(task_dir)
    refuse_overlap(data, task, evaluation.split(":"))
    if namesakes := set(data.speakers.values()) & set(task.model2spk.values()):
        raise InputError(
            f"{len(namesakes)} training speakers, such as {min(namesakes)}, have the PIN of an evaluation target; "
            "remove them, or rename them if they are other people"
        )
    if not estimate:
        return
    genders, lengths = data.tables.get("spk2gender", {}), data.tables.get("utt2dur", {})
    sides = {key: speaker for key, speaker in data.speakers.items() if genders.get(speaker) == gender}
    if not sides:
        raise InputError(f"{train_data}/spk2gender: no training speaker has the gender {gender}")
    seconds = sum(float(lengths.get(key, USUAL_SECONDS)) for key in sides)
    all_seconds = sum(float(lengths.get(key, USUAL_SECONDS)) for key in data.speakers)
    log(f"Training on {len(sides):,} sides of {len({*sides.values()}):,} speakers ({gender}), {seconds / 3600:,.1f} h")

    sizes = num_gauss, FEATURE_DIM, ivector_dim
    disk = {
        "features": seconds * (RAW_BYTES_A_SECOND + READY_BYTES_A_SECOND)
        + sum(map(len, task.audio.values())) * USUAL_SECONDS * RAW_BYTES_A_SECOND,
        "the diarizer's features": all_seconds * 1.5 * RAW_BYTES_A_SECOND,
        "statistics": len(sides) * memory.stats_bytes(num_gauss, FEATURE_DIM),
        "accumulators": (num_jobs + 1) * memory.accumulator_bytes(*sizes),
        "models": KEPT_EXTRACTORS * 4 * num_gauss * FEATURE_DIM * ivector_dim,
    }
    free = shutil.disk_usage(work_dir).free
    log(f"Memory: {memory.training_bytes(*sizes) / 1e9:.1f} GB for each job that trains the extractor")
    parts = ", ".join(f"{name} {size / 1e9:.1f}" for name, size in disk.items())
    log(f"Disk: about {sum(disk.values()) / 1e9:.1f} GB ({parts}); {free / 1e9:.0f} GB are free in {work_dir}")
    if sum(disk.values()) > free:
        warn("That is more than is free, unless an earlier run has already written part of it")


if __name__ == "__main__":
    run(main)
