#!/usr/bin/env python3
"""Simulate calls between the speakers of a data directory, as a task directory for local/run_experiment.sh.

It needs wav.scp, utt2spk, utt2session and spk2gender. Each model has three calls with different partners, and target
trials always cross sessions. A call is stored with a speaker on each channel, so the same file serves the summed and
the two-channel conditions.

Example:
  simulate-task.py data/dev_clean data/task
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, log, run, skip
from twowire.errors import InputError
from twowire.evaluation.task import Task
from twowire.io import audio, datadir, streams
from twowire.io.rttm import format_rttm
from twowire.io.task import write_task
from twowire.seeding import rng_for
from twowire.simulation.calls import Call, cut_phrases, simulate_call
from twowire.simulation.lines import RATE
from twowire.simulation.task import Clip, Pair, cut_sides, plan_models, plan_tests, plan_trials


def usable_clips(data: datadir.DataDir) -> Iterator[Clip]:
    for key, place in data.tables["wav.scp"].items():
        try:
            samples = audio.read_audio(place, RATE)
            if not cut_phrases(samples):
                raise InputError("holds no speech")
            yield Clip(key, data.tables["utt2spk"][key], data.tables["utt2session"][key], len(samples) / RATE)
        except InputError as error:
            skip(key, error)


def converse(pair: Pair, places: Mapping[str, str], rng: "np.random.Generator") -> Call:
    phrases = {
        side.speaker: [phrase for clip in side.clips for phrase in cut_phrases(audio.read_audio(places[clip], RATE))]
        for side in pair
    }
    return simulate_call(phrases, rng)


def main(
    data_dir: Path,
    task_dir: Path,
    *,
    voices: Annotated[str, "whose voices these are, for the heading of the report"] = "held-out speakers",
    seed: Annotated[int, "picks the calls"] = 0,
) -> None:
    data = datadir.read(data_dir)
    for name in ("utt2spk", "utt2session", "spk2gender"):
        if "segments" in data.tables or not data.tables.get(name, {}).keys() >= {*data.keys(datadir.LEVELS[name])}:
            raise InputError(f"{data_dir}: it must have no segments, and a complete {name}")
    paths, genders = data.tables["wav.scp"], data.tables["spk2gender"]
    sides = cut_sides(list(usable_clips(data)))
    models, tests = plan_models(sides, rng_for(seed, "models")), plan_tests(sides, rng_for(seed, "tests"))

    task = Task(f"Simulated calls from {voices}")
    enrolments: dict[str, Pair] = {}
    for model, pairs in models.items():
        calls = [f"{model}-call{number}" for number, _ in enumerate(pairs, 1)]
        enrolments.update(zip(calls, pairs, strict=True))
        task.model2reco[model], task.model2sides[model] = calls, [f"{call}-A" for call in calls]
        task.model2spk[model] = pairs[0][0].speaker
        task.model2gender[model] = genders[task.model2spk[model]]
    for model, test, channel, is_target in plan_trials(models, tests, genders):
        task.trials[model, test] = task.trials_sides[model, f"{test}-{'AB'[channel]}"] = is_target

    with Progress("calls", len(enrolments) + len(tests)) as progress:
        for name, planned, letters in ("enroll", enrolments, "A"), ("test", tests, "AB"):
            with streams.open_text_output(task_dir / "key" / f"{name}.rttm") as reference:
                for key, pair in progress.over(planned.items()):
                    call, path = converse(pair, paths, rng_for(seed, key)), task_dir.absolute() / "wav" / f"{key}.wav"
                    audio.write_wav(path, np.column_stack([call.channels[side.speaker] for side in pair]), RATE, "ULAW")
                    reference.write(format_rttm(key, call.turns))
                    task.audio[name][key] = str(path)
                    task.audio[f"{name}_sides"] |= {f"{key}-{x}": f"{path}[{n}]" for n, x in enumerate(letters)}
        write_task(task_dir, task)
        log(f"{len(models)} models, {len(task.trials)} trials, {sum(task.trials.values())} of them target")


if __name__ == "__main__":
    run(main)
