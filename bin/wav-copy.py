#!/usr/bin/env python3
"""Copy recordings of any format as 16-bit WAV, which Kaldi can read. It takes tables, or one file in and one out.

Example:
  wav-copy.py scp:wav.scp ark:- | compute-mfcc-feats ark:- ark:mfcc.ark
  wav-copy.py --channel=0 --sample-frequency=8000 call.mp3 -
"""

from typing import Annotated

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.io import audio
from twowire.io.audio import RATES
from twowire.io.kaldi.specifiers import is_specifier


def main(
    wav_in: str,
    wav_out: str,
    *,
    channel: Annotated[int | None, "the only channel to keep, from 0; -1 sums them all"] = None,
    sample_frequency: Annotated[int | None, "sample rate to convert to"] = None,
) -> None:
    if is_specifier(wav_in) != is_specifier(wav_out):
        raise InputError("give two tables, such as scp:wav.scp and ark:-, or two files")
    if (channel or 0) < audio.ALL_CHANNELS or (sample_frequency is not None and sample_frequency not in RATES):
        raise InputError(f"--channel must be -1 or more, and --sample-frequency from {RATES[0]} to {RATES[-1]}")
    channel = audio.EACH_CHANNEL if channel is None else channel
    if not is_specifier(wav_in):
        sound = audio.read_recording(wav_in, sample_frequency, channel)
        audio.write_wav(wav_out, sound.samples, sound.rate)
        return
    with Progress("recordings") as progress, audio.write_recordings(wav_out) as out:
        for key, sound in progress.over(audio.read_sounds(wav_in, sample_frequency, channel)):
            out.write(key, sound)


if __name__ == "__main__":
    run(main)
