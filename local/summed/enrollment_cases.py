"""Plan enrolments that keep the paper's assumptions, and ones that break them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from twowire.errors import InputError
from twowire.simulation.task import Part

Recording = tuple[Part, ...]


class Case(NamedTuple):
    """The recordings for one target, who comes first in each of its calls."""

    sound: list[Recording]  # calls with different partners
    same_partner: list[Recording]  # calls that all have the first of those partners
    stray: Recording  # a call between two others
    samples: list[Recording]  # the target alone, and that partner alone

    def recordings(self) -> Iterator[tuple[str, Recording]]:
        """Yield each recording with a name that says what it is for. The first call serves in both sets."""
        yield "first", self.sound[0]
        yield "stray", self.stray
        yield from zip(("target", "partner"), self.samples, strict=True)
        for kind, calls in ("sound", self.sound), ("same", self.same_partner):
            yield from ((f"{kind}{number}", call) for number, call in enumerate(calls[1:], 2))


def plan_cases(parts: Sequence[Part], num_calls: int, one_session: bool, rng: "np.random.Generator") -> Iterator[Case]:
    """Yield cases without end, the speakers who have two sessions taking turns as the target.

    A speaker's calls come from `one_session`, or else from as many as possible. Samples always come from a session
    that the calls leave unused, if there is one. Speech and partners are repeated only when they run out.
    """
    if num_calls < 2:
        raise InputError("an enrolment needs at least 2 calls")
    sessions: dict[str, dict[str, list[Part]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        sessions[part.speaker][part.session].append(part)
    speakers = [name for name, own in sessions.items() if len(own) > 1 and max(map(len, own.values())) >= 3]
    if len(speakers) < 6:
        raise InputError(f"6 speakers must have two sessions, one long enough for 3 calls, but {len(speakers)} have")

    def draw(speaker: str) -> tuple[list[Part], Part]:
        """Return a speaker's parts for the calls, and one for a sample."""
        own = [[each[n] for n in rng.permutation(len(each))] for each in sessions[speaker].values()]
        rng.shuffle(own)
        own.sort(key=lambda each: len(each) < 3)
        sample = own[-1].pop()
        dealt = own[0] if one_session else [each[n] for n in range(num_calls) for each in own if n < len(each)]
        return list(islice(cycle(dealt), num_calls)), sample

    for target in cycle(rng.permutation(speakers).tolist()):
        first, second, *partners = rng.permutation([name for name in speakers if name != target]).tolist()
        (own, own_sample), (partner, partner_sample) = draw(target), draw(partners[0])
        others = [draw(name)[1] for name in islice(cycle(partners), 1, num_calls)]
        yield Case(
            list(zip(own, [partner[0], *others], strict=True)),
            list(zip(own, partner, strict=True)),
            (draw(first)[1], draw(second)[1]),
            [(own_sample,), (partner_sample,)],
        )
