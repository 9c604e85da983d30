#!/usr/bin/env python3
"""Simulate calls between the speakers of a LibriSpeech subset, as a task directory for local/run_experiment.sh.

Each model has three calls with different partners. Target trials always cross chapters. A call is stored with a
speaker on each channel, so the same file serves the summed and the two-channel conditions.

Example:
  simulate-task.py corpora/LibriSpeech dev-clean data/task
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, log, run, skip
from twowire.errors import InputError
from twowire.io import audio, streams
from twowire.io.corpora import librispeech
from twowire.io.rttm import format_rttm
from twowire.io.task import Task, write_task
from twowire.seeding import rng_for
from twowire.simulation.calls import Call, cut_phrases, simulate_call
from twowire.simulation.lines import RATE
from twowire.simulation.task import Clip, Pair, cut_sides, plan_models, plan_tests, plan_trials


def measure(utterance: librispeech.Utterance) -> Clip | None:
    try:
        samples = audio.read_audio(utterance.path, RATE)
        if not cut_phrases(samples):
            raise InputError("holds no speech")
    except InputError as error:
        skip(utterance.key, error)
        return None
    return Clip(utterance.key, utterance.speaker, utterance.chapter, len(samples) / RATE)


def converse(pair: Pair, paths: Mapping[str, Path], rng: "np.random.Generator") -> Call:
    phrases = {
        side.speaker: [phrase for clip in side.clips for phrase in cut_phrases(audio.read_audio(paths[clip], RATE))]
        for side in pair
    }
    return simulate_call(phrases, rng)


def main(librispeech_dir: Path, subset: str, task_dir: Path, *, seed: Annotated[int, "picks the calls"] = 0) -> None:
    utterances = librispeech.list_utterances(librispeech_dir, subset)
    paths = {utterance.key: utterance.path for utterance in utterances}
    genders = librispeech.read_genders(librispeech_dir, {utterance.speaker for utterance in utterances})
    sides = cut_sides([clip for clip in map(measure, utterances) if clip])
    models, tests = plan_models(sides, rng_for(seed, "models")), plan_tests(sides, rng_for(seed, "tests"))

    task = Task(f"Simulated calls from {librispeech.describe(librispeech_dir)} ({subset})")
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
