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
from twowire.io import audio, tables
from twowire.storage.manifest import locate, read_manifest
from twowire.storage.neural import EMBEDDING, load_embedder


def main(
    model: str,
    wav_rspecifier: str,
    xvector_wspecifier: str,
    *,
    channel: Annotated[int, "channel to hear, from 0; -1 sums them all"] = audio.ALL_CHANNELS,
) -> None:
    if (path := locate(model)).is_dir():
        if read_manifest(path).extractor != "neural":
            raise InputError(f"{model}: not a neural system; steps/extract_sides.sh gives the vectors of any system")
        path /= EMBEDDING
    extractor = NeuralExtractor(load_embedder(path))
    recordings = audio.read_recordings(wav_rspecifier, extractor.rate, channel)
    with Progress("utterances") as progress, tables.write_arrays(xvector_wspecifier) as out:
        for key, samples in progress.over(recordings):
            try:
                [vector] = extractor.embed(extractor.listen(samples, extractor.rate, None))
            except InputError as error:
                progress.skip(key, error)
            else:
                out.write(key, vector)


if __name__ == "__main__":
    run(main)
