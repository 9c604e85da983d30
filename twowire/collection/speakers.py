"""The speakers of calls that may each be in several files: legs, parts, or copies."""

from typing import NamedTuple

import numpy as np

from twowire.collection.batches import Batch
from twowire.collection.linking import link, pairs_within
from twowire.collection.model import Collection, VoiceSums
from twowire.collection.roles import Agents, Clues
from twowire.types import Array

ONE_IN = 2  # two parts of a call have the same two people


class Speakers(NamedTuple):
    """The S speakers of some calls, call by call, and which of them (N,) each side of the calls' files is.

    Each has a voice, the number of its call, the probability of being that call's `caller`, and its `seconds` of
    speech. It `is_poor` if all its sides are. `agents` (C,) has the name of each call's agent, or "".
    """

    of_sides: Array
    voices: VoiceSums
    calls: Array
    caller: Array
    seconds: Array
    is_poor: Array
    agents: Array

    @classmethod
    def find(cls, model: Collection, agents: Agents, files: Batch, calls: Array, is_live: Array) -> "Speakers":
        """Take the number of each file's call (T,), counted from 0, and which calls (C,) are still going on."""
        block, voices = files.block, model.describe(files.block, files.views)
        of_sides = np.repeat(np.arange(len(calls)), block.sizes)
        labels = link(model, voices, of_sides, one_in=ONE_IN, pairs=pairs_within(voices, calls[of_sides], of_sides))[0]
        keys, speakers = np.unique(calls[of_sides] * len(labels) + labels, return_inverse=True)
        own_calls, voices, counts = keys // len(labels), voices.take(keys % len(labels)), np.bincount(speakers)

        names = [list[str]() for _ in is_live]
        for call, own in zip(calls.tolist(), files.clues.names, strict=True):
            names[call] += filter(None, own)
        as_agent, is_prelude, is_poor = (np.bincount(speakers, x) / counts for x in (*files.clues[1:], block.is_poor))
        sizes, clues = np.bincount(own_calls), Clues(names, as_agent, is_prelude == 1)
        caller = agents.roles(voices, sizes, clues, is_live[own_calls]).caller
        firsts = np.array([next(iter(own), "") for own in names])
        return cls(speakers, voices, own_calls, caller, np.bincount(speakers, block.seconds), is_poor == 1, firsts)
