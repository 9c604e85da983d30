"""From one call's audio to its sides."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twowire.diarization.channels import Track, mix, separate
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.fingerprints import fingerprint
from twowire.diarization.repeats import Stretches
from twowire.embedding.extractor import Extractor, Speech
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.io.sources import Hints
from twowire.turns import FRAMES_PER_SECOND, Turn, region_mask, runs
from twowire.types import Array

ONLY_RECORDINGS = "it holds only recordings, such as a greeting"


class Heard(NamedTuple):
    """A call whose audio is no longer needed. `speech` is by gender, and its times count from `start`."""

    name: str
    seconds: float
    start: float
    speech: Mapping[str, list[Speech]]
    note: str
    recorded: Stretches


def fingerprint_call(samples: Array, rate: int) -> Array:
    return fingerprint(mix(samples), rate)


def find_turns(diarizer: Diarizer, samples: Array, rate: int, hints: Hints) -> list[Turn]:
    """Return who speaks when in samples (n,), or (n, channels) if they may carry a party each."""
    return sorted(turn for _, turns in _tracks(diarizer, samples, rate, hints) for turn in turns or ())


def hear(
    diarizer: Diarizer,
    extractors: Mapping[str, Extractor],
    name: str,
    samples: Array,
    rate: int,
    hints: Hints,
    note: str = "",
) -> Heard:
    """Find a call's speakers, and let the extractor of each gender listen to them, each on their own channel."""
    tracks = _tracks(diarizer, samples, rate, hints)
    if hints.recorded and not any(turns for _, turns in tracks):
        raise InputError(ONLY_RECORDINGS)
    speech = {gender: _listen(extractor, tracks, rate) for gender, extractor in extractors.items()}
    return Heard(name, len(samples) / rate, hints.start, speech, note, hints.recorded)


def _tracks(diarizer: Diarizer, samples: Array, rate: int, hints: Hints) -> list[tuple[Array, list[Turn] | None]]:
    """Return the samples of each party's channel, or of the whole call, with their turns. A lone speaker has None."""
    if not hints.summed or hints.turns is not None:
        return [(mix(samples), hints.turns)]

    def diarize(track: Track, num_speakers: int | None, usual: int = 2) -> list[Turn]:
        regions = _regions(hints, track, len(samples) / rate)
        if regions is not None and len(regions) == 0:
            return []
        return diarizer.diarize(track.samples, rate, num_speakers, regions, usual)

    tracks = separate(samples, rate)
    if len(tracks) > 1 and len(tracks) <= (hints.num_speakers or len(tracks)):
        found = [diarize(track, 1 if hints.num_speakers == len(tracks) else None, usual=1) for track in tracks]
        firsts = sorted((turn.start, number, turn.speaker) for number, turns in enumerate(found) for turn in turns)
        speakers = list(dict.fromkeys(first[1:] for first in firsts))
        if sum(map(bool, found)) > 1 and hints.num_speakers in (None, len(speakers)):
            return [
                (track.samples, [turn._replace(speaker=str(1 + speakers.index((n, turn.speaker)))) for turn in turns])
                for n, (track, turns) in enumerate(zip(tracks, found, strict=True))
            ]
        talking = [track for track, turns in zip(tracks, found, strict=True) if turns]
        tracks = talking if len(talking) == 1 else tracks  # the other channel had only music or tones
    whole = tracks[0] if len(tracks) == 1 else Track(mix(samples))
    return [(whole.samples, diarize(whole, hints.num_speakers))]


def _regions(hints: Hints, track: Track, seconds: float) -> Array | None:
    """Return the stretches of a track to listen to, or None for all of it."""
    if not (hints.recorded or len(track.echoes)):
        return np.array(hints.regions) if hints.regions else None
    frames = math.ceil(seconds * FRAMES_PER_SECOND)
    heard = region_mask(np.array(hints.regions or [[0, np.inf]]), frames)
    return runs(heard & ~region_mask(np.array([*hints.recorded, *track.echoes]), frames)) / FRAMES_PER_SECOND


def _listen(extractor: Extractor, tracks: list[tuple[Array, list[Turn] | None]], rate: int) -> list[Speech]:
    """Return the speakers of all the tracks in order of appearance. One track with somebody is enough."""
    sides, errors = [], []
    for samples, turns in tracks:
        try:
            sides += extractor.listen(samples, rate, turns)
        except InputError as error:
            errors.append(error)
    if not sides:
        raise errors[0]
    return sorted(sides, key=lambda side: side.turns[:1])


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
    for name, seconds, start, speech, note, recorded in batch:
        calls = {}
        for gender, own in vectors.items():
            sides = [
                Side("", "", next(own), side.seconds, [Turn(start + a, start + b, who) for a, b, who in side.turns])
                for side in speech[gender]
            ]
            calls[gender] = Call(name, seconds, sides, note=note, recorded=recorded).renamed(name)
        yield calls
