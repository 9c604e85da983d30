"""Simulated calls: people take turns and talk over each other, each through a line of their own.

Audio is at 8 kHz on the 16-bit scale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.features.vad import detect_loud
from twowire.simulation.lines import RATE, Line, random_line
from twowire.simulation.moods import breath, enliven
from twowire.simulation.sounds import SOUNDS
from twowire.turns import FRAMES_PER_SECOND, Turn, runs
from twowire.types import Array

HOP = RATE // FRAMES_PER_SECOND
MARGIN = 2  # frames kept around a phrase, over which it fades in and out
REPLY_SHARE = 0.25  # the share of turns that are only a word or two
ASSENT_SHARE = 0.15  # in lively talk, the share of long phrases during which a listener says a word
BREATH_SHARE = 0.3  # in lively talk, the share of phrases that follow a breath


@dataclass(frozen=True)
class Conversation:
    """What the two-wire recording holds, and the truth about it."""

    summed: Array  # (N,)
    channels: dict[str, Array]  # each speaker's (N,) share of the sum
    turns: list[Turn]  # one a phrase


class _Piece(NamedTuple):
    """A phrase, or with no speaker some other sound, placed in the call."""

    start: int
    samples: Array
    speaker: str | None

    @property
    def stop(self) -> int:
        return self.start + len(self.samples)


def cut_phrases(samples: Array) -> list[Array]:
    """Return the stretches of speech between the pauses of one speaker's (N,) samples."""
    frames = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
    speech = detect_loud(10 * np.log10(frames.var(axis=1) + 1e-3))
    return [samples[max(start - MARGIN, 0) * HOP : (stop + MARGIN) * HOP] for start, stop in runs(speech)]


def simulate_call(
    sides: Mapping[str, Sequence[Array]],
    rng: "np.random.Generator",
    *,
    one_line: bool = False,
    sounds: bool = False,
    gated: bool = False,
    heated: bool = False,
    lively: bool = False,
    music: Array | None = None,
    lines: Mapping[str, Line] = {},
) -> Conversation:
    """Make a call in which each speaker says all of their phrases, in order.

    With `one_line` they share a microphone. With `sounds` the talk is broken by tones, music or noises.
    With `gated` each line falls silent while its speaker does, as under a mobile network's silence suppression.
    With `heated` nearly every turn starts before the last has ended. With `lively` people change their tone,
    laugh, breathe and murmur assent, on lines that may be much cleaner. `music` is played at some point.
    A speaker gets a new line, unless `lines` has theirs.
    """
    if not sides or not all(len(phrases) for phrases in sides.values()):
        raise InputError("a simulated call needs at least one speaker, and speech from each")
    if lively:
        sides = {speaker: enliven(phrases, rng) for speaker, phrases in sides.items()}
    pieces = _converse(sides, rng.uniform(-1.6, -0.6) if heated else rng.uniform(-0.2, 0.6), rng)
    if lively:
        pieces += _assent(pieces, rng)
    if music is not None and music.any():
        pieces = _interrupt(pieces, music, rng)
    for _ in range(rng.integers(1, 5) if sounds else 0):
        pieces = _interrupt(pieces, SOUNDS[rng.integers(len(SOUNDS))](RATE, rng), rng)
    length = max(piece.stop for piece in pieces) + _samples(rng.uniform(0.2, 1))
    shared = random_line(rng)
    tracks = {}
    for speaker in dict.fromkeys([*sides, *(piece.speaker for piece in pieces)]):
        own = [piece for piece in pieces if piece.speaker == speaker]
        line = lines.get(speaker or "") or (shared if one_line else random_line(rng))
        if lively and speaker:
            line, own = replace(line, snr_db=line.snr_db + rng.uniform(0, 25)), _breaths(own, rng) + own
        tracks[speaker] = _transmit(own, length, line, gated or not speaker, rng)
    turns = [Turn(piece.start / RATE, piece.stop / RATE, piece.speaker) for piece in pieces if piece.speaker]
    return Conversation(
        np.sum(list(tracks.values()), axis=0), {speaker: tracks[speaker] for speaker in sides}, sorted(turns)
    )


def _converse(sides: Mapping[str, Sequence[Array]], usual_gap: float, rng: "np.random.Generator") -> list[_Piece]:
    """Pass the floor around until all is said, with about `usual_gap` seconds between turns, or overlap if negative."""
    rounds_per_minute = rng.uniform(6, 16)
    lengths = {speaker: sum(map(len, phrases)) for speaker, phrases in sides.items()}
    rounds = max(1.0, rounds_per_minute * sum(lengths.values()) / (60 * RATE))
    unsaid = {speaker: list(reversed(phrases)) for speaker, phrases in sides.items()}
    free_at = dict.fromkeys(sides, _samples(rng.uniform(0.1, 1)))
    pieces: list[_Piece] = []
    speaker, floor_free = "", 0
    while waiting := [other for other in sides if unsaid[other]]:
        candidates = [other for other in waiting if other != speaker] or waiting
        speaker = candidates[rng.integers(len(candidates))]
        start = max(floor_free + _samples(np.clip(rng.normal(usual_gap, 0.6), -2.5, 2)), free_at[speaker])
        for phrase in _next_turn(unsaid[speaker], lengths[speaker] / rounds, rng):
            pieces.append(_Piece(start, phrase, speaker))
            start = pieces[-1].stop + _samples(rng.uniform(0.15, 0.7))
        free_at[speaker], floor_free = start, max(floor_free, pieces[-1].stop)
    return pieces


def _next_turn(unsaid: list[Array], mean_length: float, rng: "np.random.Generator") -> list[Array]:
    """Take a turn's phrases off the stack: a short reply, or enough to last about `mean_length` samples."""
    reply = _samples(rng.uniform(0.3, 1))
    if rng.random() < REPLY_SHARE and len(unsaid[-1]) > 2 * reply:
        words, unsaid[-1] = np.split(unsaid[-1], [reply])
        return [words]
    turn, wanted = [unsaid.pop()], rng.exponential(mean_length)
    while unsaid and sum(map(len, turn)) + len(unsaid[-1]) / 2 < wanted:
        turn.append(unsaid.pop())
    return turn


def _assent(pieces: list[_Piece], rng: "np.random.Generator") -> list[_Piece]:
    """Return words that listeners say, softly, in the middle of long phrases."""
    words: list[_Piece] = []
    for piece in pieces:
        start, length = piece.start + int(rng.uniform(0.3, 0.9) * len(piece.samples)), _samples(rng.uniform(0.25, 0.5))
        busy = {other.speaker for other in pieces + words if other.start - RATE < start < other.stop + RATE // 2}
        idle = [other for other in pieces if other.speaker not in busy]
        if idle and len(piece.samples) > RATE and rng.random() < ASSENT_SHARE:
            source = idle[rng.integers(len(idle))]
            words.append(_Piece(start, rng.uniform(0.4, 1) * source.samples[-length:], source.speaker))
    return words


def _breaths(pieces: list[_Piece], rng: "np.random.Generator") -> list[_Piece]:
    """Return breaths for some of the pauses before one speaker's phrases."""
    breaths, silent_since, loudness = [], 0, 10 ** rng.uniform(-1.6, -0.5)
    for piece in sorted(pieces, key=lambda piece: piece.start):
        length = _samples(rng.uniform(0.2, 0.8))
        start = piece.start - length - _samples(rng.exponential(0.3))
        if start > silent_since and rng.random() < BREATH_SHARE:
            breaths.append(_Piece(start, loudness * piece.samples.std() * breath(length, rng), piece.speaker))
        silent_since = piece.stop
    return breaths


def _interrupt(pieces: list[_Piece], sound: Array, rng: "np.random.Generator") -> list[_Piece]:
    """Open a gap for the sound before one of the pieces."""
    moment = pieces[rng.integers(len(pieces))].start
    start = max((piece.stop for piece in pieces if piece.start < moment), default=0) + _samples(rng.uniform(0.1, 1))
    added = _Piece(start, sound / sound.std(), None)
    delay = max(0, added.stop + _samples(rng.uniform(0.1, 1)) - moment)
    return [added, *(piece._replace(start=piece.start + delay * (piece.start >= moment)) for piece in pieces)]


def _transmit(pieces: list[_Piece], length: int, line: Line, gated: bool, rng: "np.random.Generator") -> Array:
    """Return what one line carries, (length,)."""
    track, heard = np.zeros(length, np.float32), np.full(length, not gated)
    hangover = _samples(rng.uniform(0.02, 0.4))
    for piece in pieces:
        ramp = np.arange(len(piece.samples), dtype=np.float32) / (MARGIN * HOP / 2)
        emphasis = 10 ** (rng.normal(0, 1.5) / 20)  # people raise and lower their voices
        track[piece.start : piece.stop] = emphasis * np.minimum(np.minimum(ramp, ramp[::-1]), 1) * piece.samples
        heard[piece.start : piece.stop + hangover] = True
    received = heard * line.transmit(track, rng, sum(len(piece.samples) for piece in pieces))
    return received if pieces[0].speaker else received * np.float32(10 ** rng.uniform(-0.8, 0.2))


def _samples(seconds: float) -> int:
    return int(seconds * RATE)
