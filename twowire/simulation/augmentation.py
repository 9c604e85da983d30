"""Clean speech made to resemble the sides of calls: clips of about a side's length, at several speeds, on random lines.

Small corpora are lopsided, with a few speakers holding most of the hours. Each copy therefore takes a limited number
of a speaker's clips, and successive copies take different ones.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Annotated, NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.seeding import rng_for
from twowire.simulation.hardships import send
from twowire.simulation.lines import RATE, change_speed
from twowire.types import Array

SPEED_LIMITS = (0.5, 2.0)
SHORTEST_SECONDS = 2.0
SHORTENED_SHARE = 0.1  # of the copies; the calibration learns from them what little speech is worth


@dataclass(frozen=True)
class AugmentOptions:
    speeds: Annotated[str, "speed of each copy, separated by commas; one may be repeated"] = "1,0.9,1.1"
    clip_seconds: Annotated[float, "length of a clip, pauses included"] = 30.0
    max_clips: Annotated[int, "most clips of one speaker in each copy"] = 8
    lines: Annotated[bool, "send each copy through a random line"] = True
    rate: Annotated[int, "sample rate of the copies"] = RATE

    def __post_init__(self) -> None:
        low, high = SPEED_LIMITS
        if not all(low <= speed <= high for speed in self.factors):
            raise InputError(f"--speeds: each must lie between {low:g} and {high:g}, but found '{self.speeds}'")
        if not SHORTEST_SECONDS <= self.clip_seconds <= 3600 or self.max_clips < 1:
            raise InputError(f"--clip-seconds must lie between {SHORTEST_SECONDS:g} and 3600, and --max-clips above 0")

    @property
    def factors(self) -> list[float]:
        try:
            return [float(word) for word in self.speeds.split(",")]
        except ValueError as error:
            raise InputError(f"--speeds: expected numbers separated by commas, found '{self.speeds}'") from error


class Clip(NamedTuple):
    """A stretch of one speaker's speech."""

    key: str
    session: str
    samples: Array


class Copy(NamedTuple):
    """A clip at some speed, as it comes out of a line."""

    key: str
    original: Clip
    speed: float
    samples: Array


def cut_clips(utterances: Iterable[Clip], seconds: float, across_sessions: bool, rate: int = RATE) -> Iterator[Clip]:
    """Join short utterances with those that follow them, and cut long ones evenly.

    A clip is named after its first utterance, and belongs to that one's session.
    """
    for _, neighbours in groupby(utterances, key=lambda utterance: across_sessions or utterance.session):
        for run in _runs(neighbours, least_samples=0.8 * seconds * rate):
            samples = np.concatenate([utterance.samples for utterance in run])
            if len(samples) >= SHORTEST_SECONDS * rate:
                for number, part in enumerate(np.array_split(samples, max(round(len(samples) / rate / seconds), 1)), 1):
                    # A view would keep the whole recording in memory.
                    yield Clip(f"{run[0].key}-{number}", run[0].session, part.copy())


def augment(clips: Iterable[Clip], options: AugmentOptions, seed: int) -> Iterator[Copy]:
    """Yield the copies of one speaker's clips. Only the clips that will be used are held in memory."""
    needed = options.max_clips * len(options.factors)
    pool = heapq.nsmallest(needed, clips, key=lambda clip: rng_for(seed, clip.key).random())
    count = min(options.max_clips, len(pool))
    for number, speed in enumerate(options.factors):
        for index in range(number * count, (number + 1) * count):
            clip = pool[index % len(pool)]
            key = f"{clip.key}-c{number + 1}"
            rng = rng_for(seed, key)
            samples = _shorten(clip.samples, options.rate, rng) if rng.random() < SHORTENED_SHARE else clip.samples
            samples = change_speed(samples, speed)
            yield Copy(key, clip, speed, send(samples, options.rate, rng) if options.lines else samples)


def _runs(utterances: Iterable[Clip], least_samples: float) -> Iterator[list[Clip]]:
    run: list[Clip] = []
    for utterance in utterances:
        run.append(utterance)
        if sum(len(each.samples) for each in run) >= least_samples:
            yield run
            run = []
    if run:
        yield run


def _shorten(samples: Array, rate: int, rng: "np.random.Generator") -> Array:
    """Keep a stretch around the loudest point, whose length is uniform on a logarithmic scale."""
    length = round(len(samples) * (SHORTEST_SECONDS * rate / len(samples)) ** rng.random())
    start = np.clip(np.abs(samples).argmax() - length // 2, 0, len(samples) - length)
    return samples[start : start + length]
