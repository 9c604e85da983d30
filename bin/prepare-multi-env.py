#!/usr/bin/env python3
"""Simulate one run of the multi-environment experiment: LibriSpeech speakers, in babble, on several microphones.

<out-dir> gets the data directories first/, added/ and test/, and trials. Only the report reads the labels, which are
spk2mic and utt2condition.

Example:
  prepare-multi-env.py --seed=1 --microphones=data/impulse_responses corpora/LibriSpeech work/draw1/data
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.io import audio, places
from twowire.io.audio import folders
from twowire.io.corpora.chapters import Chapters
from twowire.io.kaldi import datadir, tables
from twowire.seeding import rng_for
from twowire.simulation import cafeteria
from twowire.simulation.lines import RATE, random_line
from twowire.simulation.multi_env import Design, Take, draw_takes
from twowire.types import Array


def draw_microphones(folder: str, count: int, rng: "np.random.Generator") -> dict[str, Array]:
    if not folder:
        return {f"generated-{number + 1}": random_line(rng).response for number in range(count)}
    files = folders.find_audio(Path(folder))
    if len(files) < count:
        raise InputError(f"{folder}: has {len(files)} impulse responses, and the experiment needs {count}")
    names = sorted(rng.choice(sorted(files), count, replace=False).tolist())
    responses = {name: audio.read_audio(files[name], RATE) for name in names}
    for name, response in responses.items():
        if not response.any():
            raise InputError(f"{files[name]}: the impulse response is all zeros")
    return responses


def cut_takes(corpus: Chapters, takes: dict[str, Take]) -> Iterator[tuple[str, Array]]:
    """Yield each take's speech, decoding each chapter once."""
    by_chapter: dict[tuple[str, str], dict[str, Take]] = defaultdict(dict)
    for key, take in takes.items():
        by_chapter[take.speaker, take.chapter][key] = take
    for chapter, own in sorted(by_chapter.items()):
        speech = corpus.read(*chapter, max(take.start + take.seconds for take in own.values()))
        yield from ((key, speech[take.start * RATE :][: take.seconds * RATE]) for key, take in own.items())


def main(
    librispeech_dir: Path,
    out_dir: Path,
    *,
    design: Design = Design(),
    microphones: Annotated[str, "folder of measured impulse responses; without it they are generated"] = "",
    subsets: Annotated[str, "subsets to draw speakers from, separated by commas; without it, all"] = "",
    seed: Annotated[int, "picks the speakers and the microphones"] = 1,
) -> None:
    drawn = draw_microphones(microphones, design.num_microphones, rng_for(seed, "microphones"))
    names, responses = list(drawn), list(drawn.values())
    corpus = Chapters(librispeech_dir, subsets.split(",") if subsets else [], design.speeds)
    plan = draw_takes(corpus.seconds, design, rng_for(seed, "cast"))
    voices = [corpus.read(take.speaker, take.chapter, take.seconds) for take in plan.babble]
    claims = {f"{claim.take.speaker}-{claim.take.start:04d}-test": claim for claim in plan.claims}
    parts = {
        "first": {take.speaker: take for take in plan.enrolments[: design.first_tree]},
        "added": {take.speaker: take for take in plan.enrolments[design.first_tree :]},
        "test": {key: claim.take for key, claim in claims.items()},
    }
    takes, wav_dir = parts["first"] | parts["added"] | parts["test"], out_dir.absolute() / "wav"
    with Progress("recordings", len(takes)) as progress:
        for key, speech in progress.over(cut_takes(corpus, takes)):
            heard = cafeteria.record(
                speech, voices, responses[takes[key].microphone], design.snr_db, rng_for(seed, key)
            )
            audio.write_wav(wav_dir / f"{key}.wav", heard, RATE)
        for name, keys in parts.items():
            datadir.DataDir({"wav.scp": {key: f"{wav_dir}/{key}.wav" for key in keys}}).write(out_dir / name)
        tables.write_tokens(out_dir / "spk2mic", {take.speaker: names[take.microphone] for take in plan.enrolments})
        tables.write_tokens(out_dir / "utt2condition", {key: claim.condition for key, claim in claims.items()})
        with places.open_text_output(out_dir / "trials") as out:
            for key, claim in sorted(claims.items()):
                print(claim.claimed, key, "nontarget" if claim.condition == "impostor" else "target", file=out)


if __name__ == "__main__":
    run(main)
