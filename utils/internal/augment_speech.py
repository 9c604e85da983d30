#!/usr/bin/env python3
"""Cut each speaker's speech into clips, and send copies of them at several speeds through random telephone lines.

The copies go to an archive. <lists-out> gets their utt2spk, utt2session, utt2uniq (the clip) and utt2speed.
Each copy depends only on its speaker's data and the options, so that jobs can share the speakers.

Example:
  augment_speech.py --speeds=1,0.9,1.1 data/train ark:- exp/lists | compute-mfcc-feats.py ark:- ark:mfcc.ark
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from twowire.cli import Progress, run
from twowire.errors import InputError, blame
from twowire.features.mfcc import MfccOptions
from twowire.io import audio
from twowire.io.kaldi import datadir, tables
from twowire.io.kaldi.sessions import find_sessions
from twowire.io.kaldi.utterances import utterance_reader
from twowire.io.options import read_config
from twowire.simulation.augmentation import SHORTEST_SECONDS, AugmentOptions, Clip, augment, cut_clips

LISTS = ("utt2spk", "utt2session", "utt2uniq", "utt2speed")


def main(
    data_dir: Path,
    wav_wspecifier: str,
    lists_out: Path,
    *,
    options: AugmentOptions = AugmentOptions(),
    mfcc_config: Annotated[str, "options of compute-mfcc-feats.py, whose sample rate overrides --rate"] = "",
    job: Annotated[int, "number of this job, from 1; it takes its share of the speakers"] = 1,
    num_jobs: Annotated[int, "number of jobs that share the work"] = 1,
    seed: Annotated[int, "random seed"] = 0,
) -> None:
    if not 1 <= job <= num_jobs:
        raise InputError("--job must lie between 1 and --num-jobs")
    if mfcc_config:
        options = replace(options, rate=read_config(mfcc_config, MfccOptions()).rate)
    data = datadir.read(data_dir, leave=datadir.FEATURE_TABLES)
    with blame(data_dir):
        known = find_sessions(data)
    sessions, read = known or data.utterances, utterance_reader(data_dir, options.rate)
    speakers = sorted(datadir.group(data.speakers).items())[job - 1 :: num_jobs]
    labels: dict[str, tuple[str, ...]] = {}
    with Progress("speakers", len(speakers)) as progress, audio.write_recordings(wav_wspecifier) as wavs:
        for speaker, keys in progress.over(speakers):
            utterances = (Clip(key, sessions[key], read(key)) for key in sorted(keys, key=sessions.__getitem__))
            before = len(labels)
            for copy in augment(cut_clips(utterances, options.clip_seconds, not known, options.rate), options, seed):
                wavs.write(copy.key, audio.Audio(copy.samples, options.rate))
                labels[copy.key] = speaker, copy.original.session, copy.original.key, f"{copy.speed:g}"
            if len(labels) == before:
                progress.skip(speaker, f"this speaker has no {SHORTEST_SECONDS:g} s of audio")
    for column, name in enumerate(LISTS):
        tables.write_tokens(lists_out / name, {key: row[column] for key, row in labels.items()})


if __name__ == "__main__":
    run(main)
