"""Labelled vectors, and the trials that can be drawn from them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twowire.backend.calibration import Conditions
from twowire.types import Array

# Enrolments of one to three calls are the usual ones.
ENROLMENT_SIZES = (1, 1, 2, 3, 3, 5, 8)
TARGETS_EACH, NONTARGETS_EACH = 3, 20


@dataclass(frozen=True)
class Labelled:
    """Raw vectors (N, D) and what is known of each, (N,).

    Copies of one utterance share their `originals` label. Unknown `seconds` of speech are infinite. `speeds` is
    given where some copies were played faster or slower.
    """

    vectors: Array
    speakers: Array
    sessions: Array
    originals: Array
    genders: Array
    seconds: Array
    speeds: Array | None = None

    def take(self, rows: Array) -> "Labelled":
        """Return the vectors that an index or a mask picks."""
        return replace(self, **{name: column[rows] for name, column in vars(self).items() if column is not None})

    def natural(self) -> "Labelled":
        """Return the vectors of the one speed that is nearest to the speakers' own."""
        if self.speeds is None:
            return self
        speeds = np.unique(self.speeds)
        return self.take(self.speeds == speeds[np.abs(speeds - 1).argmin()])

    def by_speaker(self) -> list[Array]:
        """Return the rows of each speaker."""
        order = np.argsort(self.speakers, kind="stable")
        return np.split(order, np.unique(self.speakers[order], return_index=True)[1][1:])


class Trials(NamedTuple):
    """Trial i compares the raw vectors `enrolled[rows[i]]` (R, D) with `tests[columns[i]]`."""

    enrolled: list[Array]
    tests: Array
    rows: Array
    columns: Array
    is_target: Array
    conditions: Conditions


def draw_trials(data: Labelled, num_enrolments: int, rng: "np.random.Generator") -> Trials | None:
    """Draw trials as hard as real ones: targets from another session, impostors of the same gender.

    Speakers take turns, so that those with many vectors do not set the calibration. Returns None if the data hold no
    target trial or no second speaker.
    """
    everyone = data.by_speaker()
    usable = [own for own in everyone if len(set(data.sessions[own])) > 1]
    if not usable or len(everyone) < 2:
        return None
    rng.shuffle(usable)
    impostors = np.concatenate([rng.permutation(own)[:8] for own in everyone])
    impostors = rng.permutation(impostors)[: 2 * max(num_enrolments, 8)]
    sets, tests = [], []
    for turn in range(min(num_enrolments, 2 * sum(map(len, usable)))):
        own = rng.permutation(usable[turn % len(usable)])
        is_test = data.sessions[own] == data.sessions[own[0]]
        rest = own[~is_test]
        distinct = np.sort(np.unique(data.originals[rest], return_index=True)[1])
        others = impostors[data.speakers[impostors] != data.speakers[own[0]]]
        alike = others[data.genders[others] == data.genders[own[0]]]
        sets.append(rest[distinct[: rng.choice(ENROLMENT_SIZES)]])
        nontargets = rng.permutation(alike if len(alike) else others)[:NONTARGETS_EACH]
        tests.append(np.concatenate([own[is_test][:TARGETS_EACH], nontargets]))
    rows = np.repeat(np.arange(len(sets)), [len(each) for each in tests])
    tested = np.concatenate(tests)
    used, columns = np.unique(tested, return_inverse=True)
    conditions = Conditions(
        np.array([len(each) for each in sets])[rows],
        np.array([data.seconds[each].mean() for each in sets])[rows],
        data.seconds[tested],
    )
    is_target = data.speakers[[each[0] for each in sets]][rows] == data.speakers[tested]
    return Trials([data.vectors[each] for each in sets], data.vectors[used], rows, columns, is_target, conditions)
