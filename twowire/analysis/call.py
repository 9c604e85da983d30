"""From one call's audio to its sides."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from twowire.analysis import sections
from twowire.analysis.tracks import Spoken, find_tracks
from twowire.diarization.channels import mix
from twowire.diarization.diarizer import Diarizer
from twowire.diarization.fingerprints import FRAME_RATE, fingerprint
from twowire.diarization.repeats import Stretches
from twowire.embedding.extractor import Extractor, Speech
from twowire.embedding.quality import Quality, measure
from twowire.enrollment.sides import Call, Side
from twowire.errors import InputError
from twowire.io.kaldi.sources import Hints
from twowire.turns import FRAMES_PER_SECOND, Turn, to_masks
from twowire.types import Array

ONLY_RECORDINGS = "it holds only recordings, such as a greeting"


class Playing(NamedTuple):
    """A call's samples (n,), or (n, channels) if each channel may have its own speaker, at their natural speed.

    Its file plays `speed` times too fast. Times in results are the file's.
    """

    samples: Array
    rate: int
    note: str = ""
    speed: float = 1.0


class Heard(NamedTuple):
    """A call whose audio is no longer needed. `quality` and `channels` are by speaker."""

    name: str
    seconds: float
    speech: list[Speech]
    quality: Mapping[str, Quality]
    channels: Mapping[str, int | None]
    note: str
    recorded: Stretches


def fingerprint_call(samples: Array, rate: int) -> Array:
    parts = [
        fingerprint(mix(own), rate) + np.array([round(start * FRAME_RATE), 0, 0], np.int32)
        for start, own in sections.cut(samples, rate)
    ]
    return np.concatenate(parts)


def find_turns(diarizer: Diarizer, audio: Playing, hints: Hints) -> list[Turn]:
    """Return who speaks when."""
    turns = sorted(turn for each in _spoken(diarizer, audio, hints) for turn in each.turns or ())
    return _in_the_file(turns, audio, hints)


def hear(diarizer: Diarizer, extractor: Extractor, name: str, audio: Playing, hints: Hints) -> Heard:
    """Diarize a call, and let the extractor take what it needs of every speaker's audio."""
    spoken = _spoken(diarizer, audio, hints)
    if hints.recorded and not any(each.turns for each in spoken):
        raise InputError(ONLY_RECORDINGS)
    sides, quality = _listen(extractor, spoken, audio.speed)
    speech = [side._replace(turns=_in_the_file(side.turns, audio, hints)) for side in sides]
    seconds = len(audio.samples) / audio.rate / audio.speed
    recorded = tuple((round(start / audio.speed, 2), round(end / audio.speed, 2)) for start, end in hints.recorded)
    channels = {turn.speaker: each.channel for each in spoken for turn in each.turns or ()}
    return Heard(name, seconds, speech, quality, channels, audio.note, recorded)


def _spoken(diarizer: Diarizer, audio: Playing, hints: Hints) -> list[Spoken]:
    is_long = hints.summed and hints.turns is None and sections.is_long(audio.samples, audio.rate)
    return (sections.find_speakers if is_long else find_tracks)(diarizer, audio.samples, audio.rate, hints)


def _in_the_file(turns: Iterable[Turn], audio: Playing, hints: Hints) -> list[Turn]:
    return [Turn(hints.start + a / audio.speed, hints.start + b / audio.speed, who) for a, b, who in turns]


def _listen(extractor: Extractor, spoken: Iterable[Spoken], speed: float) -> tuple[list[Speech], dict[str, Quality]]:
    """Return the speakers of all the tracks, in order of appearance, and the quality of their audio.

    It fails only if no track has a usable speaker.
    """
    sides, quality, errors = [], {}, []
    for sound, turns, seconds, _ in spoken:
        try:
            found = extractor.listen(sound, turns if seconds is None else None)
        except InputError as error:
            errors.append(error)
            continue
        masks = to_masks(turns if turns and seconds is None else found[0].turns, int(sound.seconds * FRAMES_PER_SECOND))
        for side in found:
            alone = np.flatnonzero(masks[side.turns[0].speaker] & (sum(masks.values()) == 1))
            side = side if seconds is None else side._replace(turns=turns or [], seconds=seconds)
            quality[side.turns[0].speaker] = measure(sound, alone, speed)
            sides.append(side)
    if not sides:
        raise errors[0]
    return sorted(sides, key=lambda side: side.turns[:1]), quality


def embed(extractor: Extractor, calls: Iterable[Heard]) -> Iterator[Call]:
    """Give every side its vector, reading at most one batch of calls ahead."""
    batch: list[Heard] = []
    for call in calls:
        batch.append(call)
        if sum(len(each.speech) for each in batch) >= extractor.batch_size:
            yield from _embed_batch(extractor, batch)
            batch = []
    if batch:
        yield from _embed_batch(extractor, batch)


def _embed_batch(extractor: Extractor, batch: list[Heard]) -> Iterator[Call]:
    vectors = iter(extractor.embed([side for call in batch for side in call.speech]))
    for name, seconds, speech, quality, channels, note, recorded in batch:
        sides = [
            Side("", "", next(vectors), side.seconds, side.turns, quality=quality[who], channel=channels.get(who))
            for side in speech
            for who in [side.turns[0].speaker]
        ]
        yield Call(name, seconds, sides, note=note, recorded=recorded).renamed(name)
