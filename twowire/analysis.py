"""The one path from a call's audio to its sides, for the steps and the API alike."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twowire.diarization.diarizer import Diarizer
from twowire.embedding.extractor import Extractor, Speech
from twowire.enrollment.sides import Call, Side
from twowire.io.sources import Hints
from twowire.turns import Turn
from twowire.types import Array


class Heard(NamedTuple):
    """A call whose audio is no longer needed. `speech` is by gender, and its times count from `start`."""

    name: str
    seconds: float
    start: float
    speech: Mapping[str, list[Speech]]


def find_turns(diarizer: Diarizer, samples: Array, rate: int, hints: Hints) -> list[Turn]:
    if hints.turns is not None:
        return hints.turns
    return diarizer.diarize(samples, rate, hints.num_speakers, np.array(hints.regions) if hints.regions else None)


def hear(
    diarizer: Diarizer, extractors: Mapping[str, Extractor], name: str, samples: Array, rate: int, hints: Hints
) -> Heard:
    """Find a call's speakers, and let the extractor of each gender listen to them."""
    turns = find_turns(diarizer, samples, rate, hints) if hints.summed else None
    speech = {gender: extractor.listen(samples, rate, turns) for gender, extractor in extractors.items()}
    return Heard(name, len(samples) / rate, hints.start, speech)


def embed(extractors: Mapping[str, Extractor], calls: Iterable[Heard]) -> Iterator[dict[str, Call]]:
    """Yield each call as the extractor of each gender describes it, reading at most one batch ahead."""
    size = max(extractor.batch_size for extractor in extractors.values())
    batch: list[Heard] = []
    for call in calls:
        batch.append(call)
        if sum(max(map(len, each.speech.values())) for each in batch) >= size:
            yield from _embed_batch(extractors, batch)
            batch = []
    if batch:
        yield from _embed_batch(extractors, batch)


def _embed_batch(extractors: Mapping[str, Extractor], batch: list[Heard]) -> Iterator[dict[str, Call]]:
    vectors = {
        gender: iter(extractor.embed([side for call in batch for side in call.speech[gender]]))
        for gender, extractor in extractors.items()
    }
    for name, seconds, start, speech in batch:
        calls = {}
        for gender, own in vectors.items():
            sides = [
                Side("", "", next(own), side.seconds, [Turn(start + a, start + b, who) for a, b, who in side.turns])
                for side in speech[gender]
            ]
            calls[gender] = Call(name, seconds, sides).renamed(name)
        yield calls
