"""Who speaks when on each of a call's channels."""

import math
from typing import NamedTuple

import numpy as np

from twowire.diarization.channels import Track, mix, separate
from twowire.diarization.diarizer import Diarizer
from twowire.features.sound import Sound
from twowire.io.kaldi.sources import Hints
from twowire.turns import FRAMES_PER_SECOND, Turn, region_mask, runs
from twowire.types import Array


class Spoken(NamedTuple):
    """A channel, or the whole call, with its turns. The turns are None if the file has only one speaker.

    If the `seconds` of speech are given, the sound is only an excerpt of the one speaker whose turns those are.
    """

    sound: Sound
    turns: list[Turn] | None
    seconds: float | None = None
    channel: int | None = None


def find_tracks(diarizer: Diarizer, samples: Array, rate: int, hints: Hints) -> list[Spoken]:
    """Diarize each party's channel of samples (n, channels), or else the whole call."""
    if not hints.summed or hints.turns is not None:
        return [Spoken(Sound(mix(samples), rate), hints.turns)]

    def diarize(track: Track, num_speakers: int | None, usual: int = 2) -> tuple[Sound, list[Turn]]:
        sound = Sound(track.samples, rate)
        regions = _regions(hints, track, sound.seconds)
        is_empty = regions is not None and len(regions) == 0
        return sound, [] if is_empty else diarizer.diarize(sound, num_speakers, regions, usual)

    tracks = separate(samples, rate)
    if len(tracks) > 1 and len(tracks) <= (hints.num_speakers or len(tracks)):
        found = [diarize(track, 1 if hints.num_speakers == len(tracks) else None, usual=1) for track in tracks]
        firsts = sorted((turn.start, number, turn.speaker) for number, (_, turns) in enumerate(found) for turn in turns)
        speakers = list(dict.fromkeys(first[1:] for first in firsts))
        talking = [track for track, (_, turns) in zip(tracks, found, strict=True) if turns]
        if len(talking) > 1 and hints.num_speakers in (None, len(speakers)):
            return [
                Spoken(sound, named, channel=tracks[n].channel)
                for n, (sound, turns) in enumerate(found)
                for named in [[turn._replace(speaker=str(1 + speakers.index((n, turn.speaker)))) for turn in turns]]
            ]
        tracks = talking if len(talking) == 1 else tracks  # the other channel had only music or tones
    return [Spoken(*diarize(tracks[0] if len(tracks) == 1 else Track(mix(samples)), hints.num_speakers))]


def _regions(hints: Hints, track: Track, seconds: float) -> Array | None:
    """Return the stretches of a track to listen to, or None for all of it."""
    if not (hints.recorded or len(track.echoes)):
        return np.array(hints.regions) if hints.regions else None
    frames = math.ceil(seconds * FRAMES_PER_SECOND)
    heard = region_mask(np.array(hints.regions or [[0, np.inf]]), frames)
    return runs(heard & ~region_mask(np.array([*hints.recorded, *track.echoes]), frames)) / FRAMES_PER_SECOND
