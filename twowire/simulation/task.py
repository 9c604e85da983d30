"""Plan an enrolment and test task, shaped like NIST's 3summed-summed, from recordings of single speakers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError

CALLS_PER_MODEL = 3
MODELS_PER_SESSION = 2
SIDE_SECONDS = 30.0


class Clip(NamedTuple):
    """One recording of one speaker."""

    key: str
    speaker: str
    session: str
    seconds: float


class Side(NamedTuple):
    """What one speaker says in one call: consecutive clips of a session."""

    speaker: str
    session: str
    clips: tuple[str, ...]


Pair = tuple[Side, Side]


class Trial(NamedTuple):
    """A model against a test call. `channel` is the side that stands for the call in the two-channel task."""

    model: str
    call: str
    channel: int
    is_target: bool


def cut_sides(clips: Sequence[Clip]) -> list[Side]:
    """Group the clips of each session into sides of 30 s, or less where a typical session is too short for a model."""
    sessions: dict[tuple[str, str], list[Clip]] = defaultdict(list)
    for clip in sorted(clips):
        sessions[clip.speaker, clip.session].append(clip)
    typical = np.median([sum(clip.seconds for clip in session) for session in sessions.values()] or [0])
    wanted = min(SIDE_SECONDS, float(typical) / (CALLS_PER_MODEL + 2))

    sides = []
    for (speaker, name), session in sessions.items():
        pending: list[Clip] = []
        for clip in session:
            pending.append(clip)
            if sum(clip.seconds for clip in pending) >= wanted:
                sides.append(Side(speaker, name, tuple(clip.key for clip in pending)))
                pending = []
    return sides


def plan_models(sides: Sequence[Side], rng: "np.random.Generator") -> dict[str, list[Pair]]:
    """Return each model's calls, the target first in each. Its partners are all different people.

    A model takes its speech from one session, so that the speaker's other sessions can test it.
    """
    sessions: dict[str, dict[str, list[Side]]] = defaultdict(lambda: defaultdict(list))
    for side in sides:
        sessions[side.speaker][side.session].append(side)
    if len(sessions) < CALLS_PER_MODEL + 3:
        raise InputError(f"{len(sessions)} speakers are too few for a task: it needs {CALLS_PER_MODEL + 3}")

    def any_side(speaker: str) -> Side:
        own = [side for session in sessions[speaker].values() for side in session]
        return own[rng.integers(len(own))]

    models: dict[str, list[Pair]] = {}
    for speaker in (speaker for speaker in sessions if len(sessions[speaker]) > 1):
        others = [other for other in sessions if other != speaker]
        for session in sessions[speaker].values():
            count = min(MODELS_PER_SESSION, len(session) // CALLS_PER_MODEL)
            for chosen in rng.choice(len(session), (count, CALLS_PER_MODEL), replace=False):
                partners = rng.choice(others, CALLS_PER_MODEL, replace=False)
                calls = [(session[index], any_side(partner)) for index, partner in zip(chosen, partners, strict=True)]
                models[f"model{len(models):04d}"] = calls
    if not models:
        raise InputError(f"no speaker has two sessions, one of them long enough for {CALLS_PER_MODEL} calls")
    return models


def plan_tests(sides: Sequence[Side], rng: "np.random.Generator") -> dict[str, Pair]:
    """Pair the sides at random into calls between two different people. No side is used twice."""
    calls: dict[str, Pair] = {}
    waiting: list[Side] = []  # always of a single speaker
    for side in (sides[index] for index in rng.permutation(len(sides))):
        if waiting and waiting[-1].speaker != side.speaker:
            calls[f"test{len(calls):04d}"] = (waiting.pop(), side)
        else:
            waiting.append(side)
    return calls


def plan_trials(
    models: Mapping[str, Sequence[Pair]], tests: Mapping[str, Pair], spk2gender: Mapping[str, str]
) -> Iterator[Trial]:
    """Try each model on every call with a speaker of its gender, except where the answer would be too easy or unclear.

    A call from the session of the enrolment is too easy. One with a partner from the enrolment is unclear, since
    that partner was heard there too.
    """
    for model, calls in models.items():
        target, partners = calls[0][0], {partner.speaker for _, partner in calls}
        for call, pair in tests.items():
            speakers = [side.speaker for side in pair]
            genders = [spk2gender[speaker] for speaker in speakers]
            if partners.intersection(speakers) or spk2gender[target.speaker] not in genders:
                continue
            if target.speaker not in speakers:
                yield Trial(model, call, genders.index(spk2gender[target.speaker]), is_target=False)
            elif pair[channel := speakers.index(target.speaker)].session != target.session:
                yield Trial(model, call, channel, is_target=True)
