"""Who speaks into which microphone in one draw of the paper's experiment (section 6)."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil
from typing import Annotated, NamedTuple

import numpy as np

from twowire.errors import InputError

ENROL_SECONDS, TEST_SECONDS, BABBLE_SECONDS = 11, 10, 3
CONDITIONS = ("matched", "mismatched", "impostor")


@dataclass(frozen=True)
class Design:
    """The sizes of the experiment. Those that the paper gives are the paper's."""

    num_microphones: Annotated[int, "microphones in use"] = 8
    first_tree: Annotated[int, "speakers in the first tree"] = 125
    grown_tree: Annotated[int, "speakers in the tree once it has grown"] = 222
    num_targets: Annotated[int, "enrolled speakers whose identity is claimed"] = 28
    num_impostors: Annotated[int, "speakers, never enrolled, who make false claims"] = 40
    num_babblers: Annotated[int, "speakers who are heard only in the background"] = 12
    matched_trials: Annotated[int, "true claims through the enrolment microphone"] = 199
    mismatched_trials: Annotated[int, "true claims through another microphone"] = 214
    impostor_trials: Annotated[int, "false claims"] = 382
    snr_db: Annotated[float, "level of the speech over the babble"] = 18.0
    same_chapter: Annotated[bool, "test each target on the chapter that it enrolled with"] = True
    num_speeds: Annotated[
        int, "voices made from each speaker, at speeds 2% apart, for more voices than the corpus has"
    ] = 1

    def __post_init__(self) -> None:
        counts = [value for value in vars(self).values() if type(value) is int]
        if min(counts) < 1 or self.num_microphones < 2 or not self.num_targets <= self.first_tree < self.grown_tree:
            raise InputError(
                "the experiment needs positive sizes, two microphones, and --num-targets <= --first-tree < --grown-tree"
            )
        if self.num_speeds > 41:
            raise InputError("--num-speeds may be at most 41: further from the true speed, voices are not human")

    @property
    def speeds(self) -> list[float]:
        """The speeds at which each speaker is played, around 1."""
        return [round(1 + 0.02 * (step - self.num_speeds // 2), 2) for step in range(self.num_speeds)]


class Take(NamedTuple):
    """A stretch of one chapter, in seconds from its start, and the microphone that it is played through."""

    speaker: str
    chapter: str
    start: int
    seconds: int
    microphone: int


class Claim(NamedTuple):
    """A test recording and who it is said to be."""

    take: Take
    claimed: str
    condition: str


class Takes(NamedTuple):
    """One draw. The first `Design.first_tree` enrolments make the first tree, and the targets lead them."""

    enrolments: list[Take]
    claims: list[Claim]
    babble: list[Take]


def draw_takes(chapters: Mapping[str, Mapping[str, float]], design: Design, rng: "np.random.Generator") -> Takes:
    """Give each speaker at most one part. `chapters` holds the seconds in each chapter of each speaker."""
    ranked = {speaker: sorted(held, key=lambda name: (-held[name], name)) for speaker, held in chapters.items()}
    free = [str(speaker) for speaker in rng.permutation(sorted(chapters))]
    places = {speaker: place for place, speaker in enumerate(free)}

    def choose(part: str, count: int, *seconds: int) -> list[str]:
        """Take speakers whose longest chapters last at least so many seconds."""
        lengths = {speaker: [*sorted(chapters[speaker].values(), reverse=True), 0] for speaker in free}
        chosen = [speaker for speaker in free if np.all(np.array(lengths[speaker][: len(seconds)]) >= seconds)][:count]
        if len(chosen) < count:
            raise InputError(
                f"the corpus has {len(chosen)} of the {count} {part} needed, with {seconds[0]} s a chapter"
            )
        free[:] = sorted(set(free) - set(chosen), key=places.__getitem__)
        return chosen

    true_trials = design.matched_trials + design.mismatched_trials
    testing = TEST_SECONDS * ceil(true_trials / design.num_targets)
    needs = (ENROL_SECONDS + testing,) if design.same_chapter else (max(testing, ENROL_SECONDS), ENROL_SECONDS)
    targets = choose("targets", design.num_targets, *needs)
    impostors = choose(
        "impostors", design.num_impostors, TEST_SECONDS * ceil(design.impostor_trials / design.num_impostors)
    )
    others = choose("other enrolled speakers", design.grown_tree - design.num_targets, ENROL_SECONDS)
    babblers = choose("babblers", design.num_babblers, BABBLE_SECONDS)

    mics = design.num_microphones
    enrolments = [
        Take(speaker, ranked[speaker][len(needs) - 1 if speaker in targets else 0], 0, ENROL_SECONDS, number % mics)
        for number, speaker in enumerate(targets + others)
    ]
    claims = []
    for number in range(true_trials):
        turn, target = divmod(number, len(targets))
        speaker, matched = targets[target], number < design.matched_trials
        microphone = (target + (0 if matched else int(rng.integers(1, mics)))) % mics
        start = ENROL_SECONDS * design.same_chapter + turn * TEST_SECONDS
        take = Take(speaker, ranked[speaker][0], start, TEST_SECONDS, microphone)
        claims.append(Claim(take, speaker, "matched" if matched else "mismatched"))
    for number in range(design.impostor_trials):
        turn, impostor = divmod(number, len(impostors))
        speaker = impostors[impostor]
        take = Take(speaker, ranked[speaker][0], turn * TEST_SECONDS, TEST_SECONDS, int(rng.integers(mics)))
        claims.append(Claim(take, str(rng.choice(targets)), "impostor"))
    babble = [Take(s, ranked[s][0], 0, min(int(chapters[s][ranked[s][0]]), 30), 0) for s in babblers]
    return Takes(enrolments, claims, babble)
