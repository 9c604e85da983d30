"""Following a call's speakers from one window of it to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from twowire.collection.model import Collection
from twowire.enrollment.sides import Block, Side

MOST_SPEAKERS = 6

Speakers = Mapping[str, Sequence[Side]]
"""The same speakers, as the extractor of each gender describes them."""


def follow(model: Collection, gender: str, earlier: Speakers, new: Speakers) -> Speakers:
    """Add each new speaker to the earlier one whom they are most like, unless they are likelier someone else.

    A speaker's vector is then the mean of all their speech. So it settles, and a long call gives a stranger no more
    chances to sound like someone than a short one does.
    """
    if not earlier:
        return new
    ours, theirs = (model.describe(Block.of([each[gender]])) for each in (new, earlier))
    ratios = model.every_ratio(ours, theirs)
    channels = [np.array([-1 if x.channel is None else x.channel for x in each[gender]]) for each in (new, earlier)]
    ratios[(channels[0][:, None] != channels[1]) & (channels[0][:, None] >= 0) & (channels[1] >= 0)] = -np.inf
    speakers = {name: list(sides) for name, sides in earlier.items()}
    for number, own in enumerate(ratios):
        for name, sides in speakers.items():
            if own.max() > 0:
                sides[own.argmax()] = _joined(sides[own.argmax()], new[name][number])
            else:
                sides.append(new[name][number])
    # With too many speakers, drop those with least speech, but never those who are speaking now.
    by_length = np.argsort([side.seconds for side in speakers[gender][: len(earlier[gender])]], kind="stable")
    dropped = by_length[: max(len(speakers[gender]) - MOST_SPEAKERS, 0)]
    return {name: [side for n, side in enumerate(sides) if n not in dropped] for name, sides in speakers.items()}


def _joined(one: Side, other: Side) -> Side:
    seconds = one.seconds + other.seconds
    vector = (one.seconds * one.vector + other.seconds * other.vector) / seconds
    return replace(max(one, other, key=lambda side: side.seconds), vector=vector, seconds=seconds)
