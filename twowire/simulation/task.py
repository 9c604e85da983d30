"""Plan an enrolment and test task, shaped like NIST's 3summed-summed, from recordings of single speakers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError

CALLS_PER_MODEL = 3
MODELS_PER_SESSION = 2
PART_SECONDS = 30.0


class Utterance(NamedTuple):
    """One recording of one speaker."""

    key: str
    speaker: str
    session: str
    seconds: float


class Part(NamedTuple):
    """What one speaker says in one call: consecutive utterances of a session."""

    speaker: str
    session: str
    utterances: tuple[str, ...]


Pair = tuple[Part, Part]


class Trial(NamedTuple):
    """A model against a test call. `channel` is the side that stands for the call in the two-channel task."""

    model: str
    call: str
    channel: int
    is_target: bool


def cut_parts(utterances: Sequence[Utterance]) -> list[Part]:
    """Group the utterances of each session into parts of 30 s, or less where sessions are too short for a model."""
    sessions: dict[tuple[str, str], list[Utterance]] = defaultdict(list)
    for utterance in sorted(utterances):
        sessions[utterance.speaker, utterance.session].append(utterance)
    typical = np.median([sum(utterance.seconds for utterance in session) for session in sessions.values()] or [0])
    wanted = min(PART_SECONDS, float(typical) / (CALLS_PER_MODEL + 2))

    parts = []
    for (speaker, name), session in sessions.items():
        pending: list[Utterance] = []
        for utterance in session:
            pending.append(utterance)
            if sum(utterance.seconds for utterance in pending) >= wanted:
                parts.append(Part(speaker, name, tuple(utterance.key for utterance in pending)))
                pending = []
    return parts


def plan_models(parts: Sequence[Part], rng: "np.random.Generator") -> dict[str, list[Pair]]:
    """Return each model's calls, the target first in each. Its partners are all different people.

    A model takes its speech from one session, so that the speaker's other sessions can test it.
    """
    sessions: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        sessions[part.speaker][part.session].append(part)
    if len(sessions) < CALLS_PER_MODEL + 3:
        raise InputError(f"{len(sessions)} speakers are too few for a task: it needs {CALLS_PER_MODEL + 3}")

    def any_part(speaker: str) -> Part:
        own = [part for session in sessions[speaker].values() for part in session]
        return own[rng.integers(len(own))]

    models: dict[str, list[Pair]] = {}
    for speaker in (speaker for speaker in sessions if len(sessions[speaker]) > 1):
        others = [other for other in sessions if other != speaker]
        for session in sessions[speaker].values():
            count = min(MODELS_PER_SESSION, len(session) // CALLS_PER_MODEL)
            for chosen in rng.choice(len(session), (count, CALLS_PER_MODEL), replace=False):
                partners = rng.choice(others, CALLS_PER_MODEL, replace=False)
                calls = [(session[index], any_part(partner)) for index, partner in zip(chosen, partners, strict=True)]
                models[f"model{len(models):04d}"] = calls
    if not models:
        raise InputError(f"no speaker has two sessions, one of them long enough for {CALLS_PER_MODEL} calls")
    return models


def plan_tests(parts: Sequence[Part], rng: "np.random.Generator") -> dict[str, Pair]:
    """Pair the parts at random into calls between two different people. No part is used twice."""
    calls: dict[str, Pair] = {}
    waiting: list[Part] = []  # always of a single speaker
    for part in (parts[index] for index in rng.permutation(len(parts))):
        if waiting and waiting[-1].speaker != part.speaker:
            calls[f"test{len(calls):04d}"] = (waiting.pop(), part)
        else:
            waiting.append(part)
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
            speakers = [part.speaker for part in pair]
            genders = [spk2gender[speaker] for speaker in speakers]
            if partners.intersection(speakers) or spk2gender[target.speaker] not in genders:
                continue
            if target.speaker not in speakers:
                yield Trial(model, call, genders.index(spk2gender[target.speaker]), is_target=False)
            elif pair[channel := speakers.index(target.speaker)].session != target.session:
                yield Trial(model, call, channel, is_target=True)
