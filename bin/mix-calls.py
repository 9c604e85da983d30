#!/usr/bin/env python3
"""Make random 8 kHz calls, and their true turns, from a data directory of one-speaker utterances.

A side keeps to one session if there is an utt2session. Each call depends only on the data, the options
and its number, so that jobs can share the work.

Example:
  mix-calls.py --num-calls=100 --sound-share=1 data/held_out ark,scp:calls/wav.ark,calls/wav.scp calls/ref.rttm
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.io import audio
from twowire.io.kaldi import datadir
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.kaldi.utterances import read_sessions, utterance_reader
from twowire.io.places import open_text_output
from twowire.seeding import rng_for
from twowire.simulation.lines import RATE
from twowire.simulation.mixing import MixOptions, mix_call


def main(
    data_dir: Path,
    wav_wspecifier: str,
    rttm_out: str,
    *,
    num_calls: Annotated[int, "calls made by all the jobs together"] = 100,
    options: MixOptions = MixOptions(),
    music: Annotated[str, "data directory of music without voices, for the calls that --sound-share picks"] = "",
    job: Annotated[int, "number of this job, from 1; it makes its share of the calls"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
    seed: Annotated[int, "random seed"] = 0,
) -> None:
    if num_calls < 1 or not 1 <= job <= num_jobs:
        raise InputError("--num-calls must be at least 1, and --job must lie between 1 and --num-jobs")
    sessions, read = read_sessions(data_dir), utterance_reader(data_dir, RATE)
    tunes = sorted(datadir.read(Path(music)).keys("utterance")) if music else []
    read_tune = utterance_reader(Path(music), RATE) if music else None
    numbers = range(num_calls * (job - 1) // num_jobs, num_calls * job // num_jobs)
    with (
        Progress("calls", len(numbers)) as progress,
        audio.write_recordings(wav_wspecifier) as wavs,
        open_text_output(rttm_out) as rttm,
    ):
        for key in progress.over(f"call{number:06d}" for number in numbers):
            call = mix_call(sessions, read, options, rng_for(seed, key), tunes, read_tune)
            wavs.write(key, audio.Audio(call.summed, RATE))
            rttm.write(format_rttm(key, call.turns))


if __name__ == "__main__":
    run(main)
