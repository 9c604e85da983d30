"""Linking the sides of an archive on disk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from twowire.collection.decisions import YES_ODDS
from twowire.collection.enroll import Voice
from twowire.collection.linking import link
from twowire.collection.model import Collection, Voices
from twowire.collection.people import People
from twowire.storage.sides import read_optional
from twowire.storage.subsets import Subset

IGNORED_SHARE = 1 / 3  # of a voice's sides that match an ignored person, from which the rest are that person's too


class LinkedSide(NamedTuple):
    call: str
    side: str
    voice: int
    score: float


def link_subsets(
    models: Mapping[str, Collection], subsets: Iterable[Subset], ignored: Sequence[tuple[str, Voice]] = ()
) -> Iterator[LinkedSide]:
    """Yield the sides whose voice is in several calls, and is not `ignored`. Those voices have their gender.

    The first model links. A copy of a call in another coding is no second call.
    """
    first, genders = next(iter(models)), {gender for gender, _ in ignored}
    agents = {gender: People(models[gender], [own for its, own in ignored if its == gender]) for gender in genders}
    dims = {gender: models[gender].sample.vectors.shape[1] for gender in (first, *genders)}
    names, originals, numbers, parts, matches = [], [], dict[str, int](), [], []
    for subset in subsets:
        (calls, blocks), copies = subset.read(dims), read_optional(subset.folder / "reco2copy")
        for call, side in ((each, side) for each in calls for side in subset.reco2side[each]):
            names.append((call, side))
            original = copies.get(call) or copies.get(side.rpartition("-")[0]) or f"{subset.folder} {call}"
            originals.append(numbers.setdefault(original, len(numbers)))
        if calls:
            parts.append(models[first].describe(blocks[first]))
            found = [own.score_all(blocks[x]).max(axis=0) > np.log(models[x].voices) for x, own in agents.items()]
            matches.append(np.any(found, axis=0) if found else np.zeros(len(parts[-1].sides), bool))
    if not parts:
        return
    sides, is_ignored = Voices(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(matches)
    parts.clear()
    labels, scores = link(models[first], sides, np.array(originals), YES_ODDS)
    sizes = np.bincount(labels)
    is_wanted = (sizes > 1) & (np.bincount(labels, is_ignored) < IGNORED_SHARE * sizes)
    voices = np.cumsum(is_wanted)
    for number in np.flatnonzero(is_wanted[labels] & ~is_ignored).tolist():
        yield LinkedSide(*names[number], int(voices[labels[number]]), float(scores[number]))
