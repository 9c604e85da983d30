"""The cohort tree: speaker models at the leaves, all at one depth, and a summary mixture at every other node."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twowire.cohort_tree.grouping import Method
from twowire.cohort_tree.stack import GmmStack
from twowire.errors import InputError
from twowire.types import Array


@dataclass(frozen=True)
class CohortTree:
    """Levels count from the bottom, as the paper's cohorts do: level 0 is the leaves and level `depth` the root."""

    speakers: Sequence[str]  # one per leaf, in order of enrolment
    nodes: Sequence[GmmStack]  # by level: the speakers' own models, then the summaries
    ancestors: Array  # (N, depth + 1): the node at each level above each leaf
    distances: Array  # (N (N - 1) / 2,): between the leaves, packed
    method: Method

    @classmethod
    def empty(cls, like: GmmStack, method: Method) -> "CohortTree":
        """Return a tree without speakers, for models of the given shape."""
        return cls((), [like[:0]], np.zeros((0, 1), dtype=np.int64), np.zeros(0, dtype=np.float32), method)

    @property
    def models(self) -> GmmStack:
        """The speakers' own models."""
        return self.nodes[0]

    @property
    def depth(self) -> int:
        """The number of levels above the leaves."""
        return len(self.nodes) - 1

    @cached_property
    def _leaves(self) -> dict[str, int]:
        return {speaker: leaf for leaf, speaker in enumerate(self.speakers)}

    def leaf(self, speaker: str) -> int:
        """Return the leaf of a speaker."""
        if speaker not in self._leaves:
            raise InputError(f"speaker {speaker} is not enrolled in the tree")
        return self._leaves[speaker]

    def check_level(self, level: int) -> None:
        """Refuse a cohort level that the tree does not have."""
        if level < 1:
            raise InputError(f"a cohort's level is 1 or more, not {level}")
        if level > self.depth:
            remedy = f", or use a level of at most {self.depth}" if self.depth else ""
            raise InputError(
                f"a tree of {len(self.speakers)} speakers is too small for a {level}-level cohort of about "
                f"2^{level}: enrol more speakers{remedy}"
            )

    def cohort(self, leaf: int, level: int) -> Array:
        """Return the other leaves that share the leaf's ancestor `level` levels up."""
        self.check_level(level)
        members = np.flatnonzero(self.ancestors[:, level] == self.ancestors[leaf, level])
        return members[members != leaf]

    @cached_property
    def _parents(self) -> list[Array]:
        return [parents_of(self.ancestors, level) for level in range(self.depth)]

    def children(self, level: int, nodes: Array) -> Array:
        """Return the nodes one level below the given ones."""
        chosen = np.zeros(len(self.nodes[level]), dtype=bool)
        chosen[nodes] = True
        return np.flatnonzero(chosen[self._parents[level - 1]])


def parents_of(ancestors: Array, level: int) -> Array:
    """Return the parent of each node of one level, from a table of ancestors."""
    parents = np.empty(ancestors[:, level].max() + 1, dtype=np.int64)
    parents[ancestors[:, level]] = ancestors[:, level + 1]
    return parents
