"""A quick first look at a large index, which leaves only the likelier calls to be scored in full."""

from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from twowire.backend.collection import LEAST_OUTSIDE, find_crowd
from twowire.backend.preprocessing import unit_length
from twowire.backend.tails import fit_tail
from twowire.backend.verifier import Verifier
from twowire.enrollment.enroll import Voice
from twowire.enrollment.ratios import unit_views, voice_views
from twowire.enrollment.sides import vectors_of
from twowire.index.blocks import Batch
from twowire.index.people import Person
from twowire.system import System
from twowire.types import Array

SIDES_IN_A_CALL = 2


class Shortlist:
    """Keeps the `wanted` files, and the calls in which a side's centred cosine to any voice passes a bar.

    The bar is where about `share` of strangers' calls pass, so a person loses no calls by being in many.
    """

    def __init__(
        self,
        system: System,
        people: Sequence[Person],
        sample_of: Callable[[str], Array | None],
        share: float,
        wanted: Sequence[int],
    ) -> None:
        voices = [(person.gender, voice) for person in people for voice in person.enrollment.voices]
        deviations = NormalDist().inv_cdf((1 - share) ** (1 / (SIDES_IN_A_CALL * len(voices))))
        self._wanted, self._bars = wanted, {}
        for gender in {gender for gender, _ in voices}:
            sample = sample_of(gender)
            assert sample is not None
            own = [voice for its, voice in voices if its == gender]
            cohort = _without_crowds(system.verifiers[gender], own, sample)
            centre = cohort.mean(axis=0)
            means = unit_length(np.array([unit_length(vectors_of(voice.sides) - centre).mean(axis=0) for voice in own]))
            tail = fit_tail(means @ unit_length(cohort - centre).T)
            self._bars[gender] = [
                each.astype(np.float32) for each in (centre, means, tail.mean + deviations * tail.spread)
            ]

    def __call__(self, batch: Batch) -> Batch:
        passed = np.zeros(batch.sizes.sum(), bool)
        for gender, (centre, means, bars) in self._bars.items():
            centred = batch.blocks[gender].vectors - centre
            passed |= (centred @ means.T > np.sqrt(np.vecdot(centred, centred))[:, None] * bars).any(axis=1)
        kept = np.logical_or.reduceat(passed, np.cumsum(batch.sizes) - batch.sizes)
        return batch.only(kept | np.isin(batch.files, self._wanted))


def _without_crowds(verifier: Verifier, voices: Sequence[Voice], sample: Array) -> Array:
    """A person who fills the index must not be taken for what strangers are like."""
    views, crowded = unit_views(verifier, sample), np.zeros(len(sample), bool)
    for voice in voices:
        crowded |= find_crowd(*voice_views(verifier, voice), views, verifier.view_spread)
    return sample[~crowded] if np.sum(~crowded) >= LEAST_OUTSIDE else sample
