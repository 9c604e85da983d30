#!/usr/bin/env python3
"""Give each recording of one speaker a vector, by a system without its companions, and write its seconds of speech.

Example:
  augment_speech.py data/train ark:- exp/lists | embed_speech.py starter ark:- ark:ivector.ark utt2dur
"""

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.features.sound import Sound
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.system import System


def main(system_dir: str, wav_rspecifier: str, vector_wspecifier: str, utt2dur_out: str) -> None:
    system, seconds = System(system_dir), {}
    system.adapt_to(system.ids[-1])
    extractor = system.extractors[system.gender]
    with Progress("utterances") as progress, tables.write_arrays(vector_wspecifier) as out:
        for key, recording in progress.over(audio.read_sounds(wav_rspecifier)):
            try:
                [speech] = extractor.listen(Sound(recording.samples, recording.rate), None)
            except InputError as error:
                progress.skip(key, error)
                continue
            out.write(key, extractor.embed([speech])[0])
            seconds[key] = f"{speech.seconds:.2f}"
        tables.write_tokens(utt2dur_out, seconds)


if __name__ == "__main__":
    run(main)
