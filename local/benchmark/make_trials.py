#!/usr/bin/env python3
"""Sample heavy-tailed vectors to train back ends on, and to enrol and test; every model meets every test.

Example:
  local/benchmark/make_trials.py --num-models=1000 exp/benchmark
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.io.kaldi import tables
from twowire.io.places import open_text_output
from twowire.types import Array

DIM = 150
TRAINING_SPEAKERS = 400
DEGREES_OF_FREEDOM = 20


def sample(voices: Array, each: int, rng: "np.random.Generator") -> dict[str, Array]:
    """Return `each` vectors of every voice (S, DIM), under the keys speaker-number."""
    scales = np.sqrt(DEGREES_OF_FREEDOM / rng.chisquare(DEGREES_OF_FREEDOM, (len(voices), each, 1)))
    vectors = voices[:, None] + scales * rng.standard_normal((len(voices), each, DIM))
    return {f"s{speaker:05}-{n}": vectors[speaker, n] for speaker in range(len(voices)) for n in range(each)}


def write(wspecifier: str, vectors: Mapping[str, Array]) -> None:
    with tables.write_arrays(wspecifier) as out:
        for key, vector in vectors.items():
            out.write(key, vector.astype(np.float32))


def by_speaker(vectors: Mapping[str, Array]) -> dict[str, list[str]]:
    spk2utt: dict[str, list[str]] = {}
    for key in vectors:
        spk2utt.setdefault(key.split("-")[0], []).append(key)
    return spk2utt


def main(
    work_dir: Path, *, num_models: Annotated[int, "number of models, of three vectors each, and also of tests"] = 1000
) -> None:
    rng = np.random.default_rng(0)
    voices = rng.standard_normal((TRAINING_SPEAKERS + num_models, DIM)) * np.geomspace(1, 0.2, DIM)
    training, models = sample(voices[num_models:], 8, rng), sample(voices[:num_models], 3, rng)
    write(f"ark,scp:{work_dir}/vectors/ivector.ark,{work_dir}/vectors/ivector.scp", training)
    tables.write_tokens(work_dir / "vectors/spk2utt", by_speaker(training))
    tables.write_tokens(work_dir / "vectors/utt2spk", {key: key.split("-")[0] for key in training})
    write(f"ark:{work_dir}/enroll.ark", models)
    tables.write_tokens(work_dir / "spk2utt", by_speaker(models))
    for size in 1, 10:
        tests = sample(voices[:num_models], size, rng)
        write(f"ark:{work_dir}/test.x{size}.ark", tests)
        with open_text_output(work_dir / f"trials.x{size}") as trials:
            for model in by_speaker(models):
                trials.write("".join(f"{model} {test}\n" for test in tests))


if __name__ == "__main__":
    run(main)
