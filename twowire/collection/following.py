"""Following a call's speakers from one window of it to the next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from twowire.collection.model import Collection
from twowire.enrollment.sides import Block, Side

MOST_SPEAKERS = 6


def follow(model: Collection, earlier: Sequence[Side], new: Sequence[Side]) -> list[Side]:
    """Add each new speaker to the earlier one whom they are most like, unless they are likelier someone else.

    A speaker's vector is then the mean of all their speech. So it settles, and a long call gives a stranger no more
    chances to sound like someone than a short one does.
    """
    if not earlier:
        return list(new)
    ratios = model.every_ratio(*(model.describe(Block.of([each])) for each in (new, earlier)))
    ours, theirs = (np.array([-1 if x.channel is None else x.channel for x in each]) for each in (new, earlier))
    ratios[(ours[:, None] != theirs) & (ours[:, None] >= 0) & (theirs >= 0)] = -np.inf
    speakers, joined = list(earlier), set()
    while ratios.max() > 0:  # the best pair first, since two speakers of one window cannot be the same earlier one
        one, other = divmod(int(ratios.argmax()), len(earlier))
        speakers[other] = _joined(speakers[other], new[one])
        ratios[one], ratios[:, other] = -np.inf, -np.inf
        joined.add(one)
    speakers += [side for number, side in enumerate(new) if number not in joined]
    # With too many speakers, drop those with least speech, but never those who are speaking now.
    by_length = np.argsort([side.seconds for side in speakers[: len(earlier)]], kind="stable")
    dropped = by_length[: max(len(speakers) - MOST_SPEAKERS, 0)]
    return [side for number, side in enumerate(speakers) if number not in dropped]


def _joined(one: Side, other: Side) -> Side:
    seconds = one.seconds + other.seconds
    vector = (one.seconds * one.vector + other.seconds * other.vector) / seconds
    longer = max(one, other, key=lambda side: side.seconds)
    return replace(longer, vector=vector, seconds=seconds, turns=[*one.turns, *other.turns])
