"""Draw random calls from a corpus of one-speaker utterances, to train or measure a diarizer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from twowire.errors import InputError
from twowire.simulation.calls import Conversation, cut_phrases, simulate_call
from twowire.simulation.lines import RATE, change_speed
from twowire.simulation.recorders import record
from twowire.types import Array

MAX_UTTERANCES = 200  # read for one side, in case they hold next to no speech


@dataclass(frozen=True)
class MixOptions:
    """What kinds of call to make."""

    min_speakers: Annotated[int, "fewest speakers in a call"] = 2
    max_speakers: Annotated[int, "most speakers in a call"] = 2
    min_seconds: Annotated[float, "least speech asked of a speaker, who may have less"] = 15.0
    max_seconds: Annotated[float, "most speech asked of a speaker"] = 45.0
    speed_range: Annotated[float, "voices are sped up or slowed down by up to this share"] = 0.0
    one_line_share: Annotated[float, "share of calls whose speakers use one microphone"] = 0.0
    sound_share: Annotated[float, "share of calls with tones, hold music or noises"] = 0.0
    gated_share: Annotated[float, "share of calls whose lines are muted between phrases"] = 0.0
    heated_share: Annotated[float, "share of calls in which people interrupt each other all the time"] = 0.0
    lively_share: Annotated[float, "share of calls in which people change their tone, laugh and breathe"] = 0.0
    recorder_share: Annotated[float, "share of calls that pass, once summed, through a room, a limiter or a codec"] = (
        0.0
    )

    def __post_init__(self) -> None:
        if not 1 <= self.min_speakers <= self.max_speakers:
            raise InputError("--min-speakers must lie between 1 and --max-speakers")
        if not 0 < self.min_seconds <= self.max_seconds <= 6 * 3600:
            raise InputError("--min-seconds must lie between 0 and --max-seconds, which is at most six hours")
        if not 0 <= self.speed_range <= 0.5:
            raise InputError("--speed-range must lie between 0 and 0.5")
        if not all(0 <= share <= 1 for share in (*self.shares, self.lively_share, self.recorder_share)):
            raise InputError("a share of calls must lie between 0 and 1")

    @property
    def shares(self) -> tuple[float, ...]:
        return self.one_line_share, self.sound_share, self.gated_share, self.heated_share


def mix_call(
    sessions: Mapping[str, Sequence[Sequence[str]]],
    read: Callable[[str], Array],
    options: MixOptions,
    rng: "np.random.Generator",
    tunes: Sequence[str] = (),
    read_tune: Callable[[str], Array] | None = None,
) -> Conversation:
    """Make a call, given the utterance keys of each speaker's sessions, and a function from a key to 8 kHz samples.

    If recorded `tunes` are given in the same way, every call with sounds has a piece of one.
    """
    num_speakers = rng.integers(options.min_speakers, options.max_speakers + 1)
    speakers, sides = sorted(sessions), {}
    for index in rng.permutation(len(speakers)):
        if phrases := _draw_side(sessions[speakers[index]], read, options, rng):
            sides[speakers[index]] = phrases
        if len(sides) == num_speakers:
            one_line, sounds, gated, heated = rng.random(4) < options.shares
            lively, recorded = rng.spawn(1)[0].random(2) < (options.lively_share, options.recorder_share)
            music = _excerpt(read_tune(rng.choice(tunes)), rng) if sounds and tunes and read_tune else None
            call = simulate_call(
                sides, rng, one_line=one_line, sounds=sounds, gated=gated, heated=heated, lively=lively, music=music
            )
            return replace(call, summed=record(call.summed, rng)) if recorded else call
    raise InputError(f"a call needs {num_speakers} speakers, but speech was found for {len(sides)}")


def _excerpt(tune: Array, rng: "np.random.Generator") -> Array:
    """Return 5 to 25 s of a tune, in another key and tempo."""
    length = int(rng.uniform(5, 25) * RATE)
    start = rng.integers(max(len(tune) - length, 1))
    return change_speed(tune[start : start + length], round(rng.uniform(0.75, 1.35), 2))


def _draw_side(
    sessions: Sequence[Sequence[str]], read: Callable[[str], Array], options: MixOptions, rng: "np.random.Generator"
) -> list[Array]:
    """Return phrases from neighbouring utterances of one session, since a voice differs from one day to the next."""
    wanted = rng.uniform(options.min_seconds, options.max_seconds) * RATE
    speed = 1 + round(rng.uniform(-1, 1) * options.speed_range, 2)
    sizes = np.array([len(keys) for keys in sessions])
    keys = sessions[rng.choice(len(sessions), p=sizes / sizes.sum())]
    first = int(rng.integers(len(keys)))
    side: list[Array] = []
    for key in [*keys[first:], *reversed(keys[:first])][:MAX_UTTERANCES]:
        phrases = cut_phrases(read(key))
        for index in np.roll(np.arange(len(phrases)), rng.integers(1 + len(phrases))):
            side.append(change_speed(phrases[index], speed))
            wanted -= len(side[-1])
            if wanted <= 0:
                return side
    return side
