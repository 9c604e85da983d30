"""A long call, diarized a section at a time so that its length costs no memory.

A *reminder*, a short sample of each speaker found so far, is placed before the next section. A speaker of that section
who is grouped with a reminder gets the name of the reminder's speaker.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from twowire.analysis.tracks import Spoken, find_tracks
from twowire.diarization.diarizer import Diarizer
from twowire.features.sound import Sound
from twowire.io.audio.spool import take
from twowire.io.kaldi.sources import Hints
from twowire.turns import FRAMES_PER_SECOND, Turn, runs, to_masks
from twowire.types import Array

SECTION_SECONDS = 600
REMINDER_SECONDS = 20  # of each speaker
EXCERPT_SECONDS = 60, 240  # of a speaker's speech that their vector is made from: from one section, and from all
CLIP_SECONDS = 10
RUN_ON_SECONDS = 1.0  # a turn that runs on from the reminders for less than this is a misplaced boundary


@dataclass
class _Speaker:
    """`reminder` is a list of clips with all the call's channels, and `excerpt` of clips of the speaker's own."""

    channel: int | None
    turns: list[Turn] = field(default_factory=list)
    reminder: list[Array] = field(default_factory=list)
    excerpt: list[Array] = field(default_factory=list)
    seconds: float = 0.0


def is_long(samples: Array, rate: int) -> bool:
    return len(samples) > SECTION_SECONDS * rate


def cut(samples: Array, rate: int) -> Iterator[tuple[float, Array]]:
    """Yield the start in seconds and the samples of equal sections. They begin on even seconds, as frames do."""
    count = math.ceil(len(samples) / rate / SECTION_SECONDS)
    size = 2 * rate * math.ceil(len(samples) / (2 * rate * max(count, 1)))
    for start in range(0, len(samples), size) if count > 1 else ():
        yield start / rate, take(samples, start, start + size)
    if count <= 1:
        yield 0.0, samples


def find_speakers(diarizer: Diarizer, samples: Array, rate: int, hints: Hints) -> list[Spoken]:
    """Return each speaker's turns, with an excerpt of their speech."""
    speakers: list[_Speaker] = []
    for start, section in cut(samples, rate):
        reminders = [np.concatenate(each.reminder or [section[:0]]) for each in speakers]
        ends = np.cumsum([0, *map(len, reminders)]) / rate
        section = np.concatenate([*reminders, section])
        lead = float(ends[-1])
        tracks = find_tracks(diarizer, section, rate, _shifted(hints, start, lead))
        homes = _homes([turn for each in tracks for turn in each.turns or ()], ends, hints.num_speakers)
        for sound, turns, _, channel in tracks:
            own = [Turn(max(a, lead), b, who) for a, b, who in turns or () if a >= lead or b > lead + RUN_ON_SECONDS]
            masks = to_masks(own, int(sound.seconds * FRAMES_PER_SECOND))
            for name, mask in masks.items():
                if name not in homes:
                    homes[name] = len(speakers)
                    speakers.append(_Speaker(channel))
                speaker, shift = speakers[homes[name]], start - lead
                speaker.turns += [Turn(round(a + shift, 2), round(b + shift, 2), "") for a, b, x in own if x == name]
                _keep_speech(
                    speaker, runs(mask & (sum(masks.values()) == 1)) * rate // FRAMES_PER_SECOND, section, sound
                )
        del tracks, section
    return [
        Spoken(
            Sound(np.concatenate(each.excerpt or [np.zeros(0, np.float32)]), rate), turns, each.seconds, each.channel
        )
        for number, each in enumerate(sorted(speakers, key=lambda each: min(each.turns)), 1)
        for turns in [sorted(turn._replace(speaker=str(number)) for turn in each.turns)]
    ] or [Spoken(Sound(np.zeros(0, np.float32), rate), [])]


def _shifted(hints: Hints, start: float, lead: float) -> Hints:
    """Return the hints for a section that begins at `start` of the call, behind `lead` seconds of reminders."""

    def moved(stretches: Sequence[Sequence[float]]) -> list[tuple[float, float]]:
        return [(max(a - start, 0) + lead, b - start + lead) for a, b in stretches if b > start]

    regions = hints.regions and [[0.0, lead], *map(list, moved(hints.regions))]
    return replace(hints, regions=regions, recorded=tuple(moved(hints.recorded)))


def _homes(turns: Sequence[Turn], ends: Array, most: int | None) -> dict[str, int]:
    """Match a section's speakers to earlier ones. The reminder of speaker n lies between `ends` n and n + 1.

    A speaker who was not given most of any reminder is new, unless the limit on speakers has been reached.
    """
    shared = {turn.speaker: np.zeros(len(ends) - 1) for turn in turns}
    for start, end, name in turns:
        shared[name] += np.maximum(np.minimum(end, ends[1:]) - np.maximum(start, ends[:-1]), 0)
    if len(ends) == 1:
        return {}
    heard = sum(shared.values())
    new = sorted((name for name, own in shared.items() if not np.any(2 * own > heard)), key=lambda x: shared[x].max())
    room = len(new) if most is None else max(most - len(ends) + 1, 0)
    return {name: int(own.argmax()) for name, own in shared.items() if name not in new[:room]}


def _keep_speech(speaker: _Speaker, stretches: Array, section: Array, sound: Sound) -> None:
    """Keep the longest of the stretches (k, 2) of samples in which a speaker is alone."""
    rate, step = sound.rate, CLIP_SECONDS * sound.rate
    speaker.seconds += float(np.diff(stretches).sum() / rate)
    clips = [slice(at, min(at + step, stop)) for start, stop in stretches.tolist() for at in range(start, stop, step)]
    clips.sort(key=lambda clip: clip.start - clip.stop)
    kept = 0
    for clip in clips:
        if sum(map(len, speaker.reminder)) < REMINDER_SECONDS * rate:
            speaker.reminder.append(section[clip].copy())
        if kept < EXCERPT_SECONDS[0] * rate:
            speaker.excerpt.append(sound.samples[clip].copy())
            kept += clip.stop - clip.start
    if sum(map(len, speaker.excerpt)) > EXCERPT_SECONDS[1] * rate:
        speaker.excerpt = speaker.excerpt[::2]
