"""Which sides of a call are its agents', and not its callers' (eq. 10)."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.model import ENOUGH_VOICES, Collection, VoiceSums
from twowire.enrollment.sides import Block, Side
from twowire.types import Array

UNHEARD_SHARE = 1 / 3  # prior chance that the agent whom a call names matches none of its sides
SUREST = 50.0  # log odds
NOBODY = -1

Staff = Mapping[str, Sequence[Sequence[Side]]]
"""By name, the sides of each of an agent's voices. One who has changed headsets may have several."""


class Clues(NamedTuple):
    """What is known of T calls without listening: the `names` of their agents, and which sides (N,) are `known` to be
    some agent's, as those on the agents' channel are.
    """

    names: Sequence[Sequence[str]]
    known: Array

    @classmethod
    def none(cls, calls: Block) -> "Clues":
        return cls([()] * len(calls.sizes), np.zeros(len(calls.seconds), bool))


class Found(NamedTuple):
    """For N sides: the `log_odds` that each is an agent's, and which `agent` it is, or else NOBODY."""

    log_odds: Array
    agent: Array

    @property
    def is_agent(self) -> Array:
        return self.log_odds > 0


class Agents:
    """The voices of some agents, prepared for scoring with an archive's model. There may be none."""

    def __init__(self, model: Collection, voices: Staff) -> None:
        self.names, self.log_voices = list(voices), math.log(max(model.voices, ENOUGH_VOICES))
        self._model, self._numbers = model, {name: number for number, name in enumerate(voices)}
        if voices:
            block = Block.of(voice for own in voices.values() for voice in own).with_precision(np.float32)
            self._voices = model.describe(block).joined(block.sizes)
            self._owners = np.repeat(np.arange(len(voices)), [*map(len, voices.values())])
            heard = self.among(model.sampled)
            self._shares = np.bincount(heard[heard != NOBODY], None, len(voices)) / len(model.sample.sizes)

    def find(self, sides: VoiceSums, sizes: Array, clues: Clues) -> Found:
        """Judge the sides of calls that have `sizes` (T,) sides each.

        A call is expected to have one agent and a caller. The agent is the one whom the call log names. Without a name,
        each agent's prior is their share of the archive. For any further side, an agent is no likelier than any other
        voice.
        """
        if not self.names:
            return Found(np.where(clues.known, SUREST, -np.inf), np.full(len(clues.known), NOBODY))
        calls, products = np.repeat(np.arange(len(sizes)), sizes), sides.vectors @ self._voices.vectors.T
        named = np.array([self._first_known(names) for names in clues.names])[calls]
        is_named = named != NOBODY
        closest, as_closest = self._closest(sides, products)
        expected, as_expected = self._closest(sides, products, is_named[:, None] & (named[:, None] != self._owners))
        share = np.where(is_named, 1 - UNHEARD_SHARE, self._shares[expected])
        unheard = np.where(is_named, UNHEARD_SHARE, max(1 - self._shares.sum(), UNHEARD_SHARE))
        is_open = (sizes > 1) & (np.bincount(calls, clues.known) == 0)
        weights = is_open[calls] * share / sizes[calls] * np.exp(np.minimum(as_expected, SUREST), dtype=np.float64)
        first = weights / (unheard + (np.bincount(calls, weights)[calls] - weights))
        further = np.exp(np.clip(as_closest - self.log_voices, -SUREST, SUREST))
        log_odds = np.where(clues.known, SUREST, np.minimum(np.log(first + further), SUREST))
        is_expected = (first > np.maximum(further, 1)) | (clues.known & is_named)
        return Found(log_odds, np.where(is_expected, expected, np.where(further > 1, closest, NOBODY)))

    def among(self, voices: VoiceSums) -> Array:
        """Return which agent (V,) each of some voices is, as linking would judge it, or NOBODY."""
        if not self.names:
            return np.full(len(voices.sides), NOBODY)
        closest, ratios = self._closest(voices, voices.vectors @ self._voices.vectors.T)
        return np.where(ratios > self.log_voices, closest, NOBODY)

    def _first_known(self, names: Sequence[str]) -> int:
        return next((self._numbers[name] for name in names if name in self._numbers), NOBODY)

    def _closest(self, sides: VoiceSums, products: Array, barred: Array | bool = False) -> tuple[Array, Array]:
        """Return the closest agent (N,) to each side, and its ratio (N,), leaving out the `barred` (N, V) voices."""
        stats = self._voices.stats
        voices = np.where(barred, -np.inf, products / np.sqrt(stats.squares)).argmax(axis=1)
        ratios = self._model.ratios(products[np.arange(len(voices)), voices], stats.take(voices), sides.stats)
        return self._owners[voices], ratios
