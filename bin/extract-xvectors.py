#!/usr/bin/env python3
"""Extract an x-vector, of unit length, from the speech in each recording of one speaker.

<model> is `neural`, a folder that steps/make_neural_system.sh wrote, or the ONNX file of an embedding model.

Example:
  extract-xvectors.py neural scp:data/wav.scp ark,scp:xvector.ark,xvector.scp
"""

from typing import Annotated

from twowire.cli import Progress, run
from twowire.embedding.xvectors import NeuralExtractor
from twowire.errors import InputError
from twowire.features.embedder import Framework
from twowire.features.sound import Sound
from twowire.io import audio
from twowire.io.kaldi import tables
from twowire.storage.manifest import read_manifest
from twowire.storage.neural import load_checked_embedder, load_neural_extractor
from twowire.storage.provided import locate


def main(
    model: str,
    wav_rspecifier: str,
    xvector_wspecifier: str,
    *,
    channel: Annotated[int, "channel to use, from 0; -1 sums them all"] = audio.ALL_CHANNELS,
    framework: Annotated[Framework, "who trained the model in an ONNX file that does not say"] = "",
    check: Annotated[bool, "first try the embedding model on known voices"] = True,
) -> None:
    if (path := locate(model)).is_dir():
        if read_manifest(path).extractor != "neural":
            raise InputError(f"{model}: not a neural system; steps/extract_sides.sh gives the vectors of any system")
        extractor = load_neural_extractor(path, "any")
    else:
        extractor = NeuralExtractor(load_checked_embedder(path, framework, check))
    recordings = audio.read_recordings(wav_rspecifier, extractor.rate, channel)
    with Progress("utterances") as progress, tables.write_arrays(xvector_wspecifier) as out:
        for key, samples in progress.over(recordings):
            try:
                [vector] = extractor.embed(extractor.listen(Sound(samples, extractor.rate), None))
            except InputError as error:
                progress.skip(key, error)
            else:
                out.write(key, vector)


if __name__ == "__main__":
    run(main)
