"""An index's calls as subsets of its sides directories."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from twowire.index.catalogue import Catalogue
from twowire.index.metadata import values_of
from twowire.index.scope import Scope
from twowire.index.shards import require_searchable
from twowire.io.content import digest
from twowire.storage.subsets import Subset

FITTED_CALLS = 20_000  # of a larger index, only about so many are read to draw the model's sample


class Signs(NamedTuple):
    """How to tell a call's agent without listening: a `column` of the metadata, and the agents' own `channel`."""

    column: str = ""
    channel: int | None = None


@lru_cache(maxsize=1 << 14)
def agent_id(name: str) -> str:
    """Return what stands for an agent's name in Kaldi's tables."""
    return digest([name.encode()])[:12]


def searched(
    catalogue: Catalogue, scope: Scope = Scope(), signs: Signs = Signs(), copies: bool = True, every: int = 1
) -> Iterator[Subset]:
    """Yield the calls of one shard in `every`. Each is named by its file's number.

    Without `copies`, a call that is in several files comes once.
    """
    for shard in catalogue.shards()[::every]:
        if rows := [row for row in catalogue.searched_in(shard.id, scope.since, signs.column) if scope.has(row[0])]:
            require_searchable(catalogue, shard)
            rows = rows if copies else list({row[1]: row for row in reversed(rows)}.values())[::-1]
            reco2side, reco2agent = {}, {}
            for file, key, size, channels, cell in rows:
                reco2side[str(file)] = sides = [f"{key}-{n + 1}" for n in range(size)]
                if words := [*map(agent_id, values_of(cell)), *_on_channel(sides, channels.split(), signs.channel)]:
                    reco2agent[str(file)] = words
            yield Subset(shard.folder, reco2side, reco2agent)


def sampled(catalogue: Catalogue) -> tuple[list[Subset], int]:
    """Return the calls to fit the model to, and how many the index has.

    The model always covers the whole index, even if only a part is searched.
    """
    calls = catalogue.count_searched_calls()
    subsets = list(searched(catalogue, every=max(calls // FITTED_CALLS, 1)))
    return subsets or list(searched(catalogue)), calls if calls > FITTED_CALLS else 0


def _on_channel(sides: Sequence[str], channels: Sequence[str], wanted: int | None) -> Iterable[str]:
    return [side for side, channel in zip(sides, channels, strict=False) if int(channel) == wanted]
