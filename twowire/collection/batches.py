"""How an archive is given its calls: a few hundred at a time, as arrays, so that it may hold millions."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from twowire.collection.roles import Clues
from twowire.enrollment.sides import Block, Side
from twowire.types import Array

CALLS_IN_A_BATCH = 500  # few enough that their scores stay in the processor's cache


class Batch(NamedTuple):
    """T calls: the `numbers` (T,) that answers name them by, their sides, and the `clues` to their agents.

    Copies of one call have the same number among the `originals` (T,). If the verifier's `views` of the sides are
    given, the block need not have their raw vectors.
    """

    numbers: Array
    block: Block
    clues: Clues
    originals: Array
    views: Sequence[Array] = ()

    @classmethod
    def of(cls, calls: Sequence[Sequence[Side]], clues: Clues | None = None) -> "Batch":
        """Number some different calls from 0."""
        block, numbers = Block.of(calls), np.arange(len(calls))
        return cls(numbers, block, clues or Clues.none(block), numbers)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        numbers, blocks, clues, originals, views = zip(*batches, strict=True)
        names, *of_sides = zip(*clues, strict=True)
        joined = Clues([*chain(*names)], *map(np.concatenate, of_sides))
        whole = [np.concatenate(parts) for parts in zip(*views, strict=True)]
        return cls(np.concatenate(numbers), Block.join(blocks), joined, np.concatenate(originals), whole)

    def take(self, calls: Array) -> "Batch":
        """Return the calls at these places (n,), in that order."""
        sides = self.block.sides_of(calls)
        clues = Clues([self.clues.names[call] for call in calls.tolist()], *(x[sides] for x in self.clues[1:]))
        views = [view[sides] for view in self.views]
        return Batch(self.numbers[calls], self.block.take(calls), clues, self.originals[calls], views)

    def split(self) -> Iterator["Batch"]:
        """Yield CALLS_IN_A_BATCH calls at a time, without copying."""
        edges = np.r_[0, np.cumsum(self.block.sizes)]
        for start in range(0, len(self.numbers), CALLS_IN_A_BATCH):
            calls = slice(start, stop := min(start + CALLS_IN_A_BATCH, len(self.numbers)))
            sides = slice(edges[start], edges[stop])
            block = Block(self.block.sizes[calls], *(column[sides] for column in self.block[1:]))
            clues = Clues(self.clues.names[calls], *(column[sides] for column in self.clues[1:]))
            views = [view[sides] for view in self.views]
            yield Batch(self.numbers[calls], block, clues, self.originals[calls], views)
