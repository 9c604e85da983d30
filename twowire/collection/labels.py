"""Accounts as labels: two calls on one account mostly have one caller, and calls on two accounts mostly have not."""

import math

import numpy as np

from twowire.collection.decisions import HOLDER_ODDS
from twowire.collection.scale import MarkedHits, Pairs, Scale
from twowire.types import Array


class Labelled:
    """L calls on some `accounts` (L,), with the `scores` (L, L) of each one's caller in each of them.

    A call `is_stray` (L,) if its caller is likelier to be the caller of another account than of its own. That is how an
    impostor looks, and a wrong row of the log. Such a call is not taken to have its account's voice.
    """

    def __init__(self, scores: Array, accounts: Array) -> None:
        self.scores, self.accounts = scores, accounts
        self._on_one, self._is_pair = accounts[:, None] == accounts, ~np.eye(len(accounts), dtype=bool)
        own, other = (scores.max(1, initial=-np.inf, where=x) for x in (self._on_one & self._is_pair, ~self._on_one))
        self.is_stray = np.isfinite(own) & (other > np.maximum(own + math.log(HOLDER_ODDS * max(len(accounts), 1)), 0))

    def scale(self, among: Array | bool = True, hits: MarkedHits = MarkedHits()) -> Scale:
        """Fit a scale to the calls that are `among` (L,) some, and to some marked `hits`.

        Each account that has several calls is tried against all the calls. It counts by its calls, not by its pairs.
        """
        among = np.broadcast_to(among, len(self.accounts))
        is_used = self._is_pair & among & among[:, None] & ~(self._on_one & (self.is_stray | self.is_stray[:, None]))
        calls = np.sum(is_used & self._on_one, axis=1) + 1
        is_used &= (calls > 1)[:, None]
        weights = 1 / np.maximum(np.sqrt(np.outer(calls, calls)), 2)
        pairs = Pairs(self.scores[is_used], self._on_one[is_used], weights[is_used])
        return Scale.fit(pairs, len(set(self.accounts[calls > 1].tolist())), hits)
