"""An index's calls as subsets of its sides directories."""

from collections.abc import Iterator

from twowire.index.catalogue import Catalogue
from twowire.index.shards import require_searchable
from twowire.storage.subsets import Subset

FITTED_CALLS = 20_000  # of a larger index, only about so many are read to draw the model's sample


def searched(catalogue: Catalogue, since: float = 0, copies: bool = True, every: int = 1) -> Iterator[Subset]:
    """Yield the calls added `since` a time, of one shard in `every`. Each is named by its file's number.

    Without `copies`, a call that is in several files comes once.
    """
    for shard in catalogue.shards()[::every]:
        if rows := catalogue.searched_in(shard.id, since):
            require_searchable(catalogue, shard)
            rows = rows if copies else list({row[1]: row for row in reversed(rows)}.values())[::-1]
            yield Subset(shard.folder, {str(file): [f"{key}-{n + 1}" for n in range(size)] for file, key, size in rows})


def sampled(catalogue: Catalogue) -> tuple[list[Subset], int]:
    """Return the calls to fit the model to, and how many the index has. It is of all, whatever part is searched."""
    calls = catalogue.count_searched_calls()
    subsets = list(searched(catalogue, every=max(calls // FITTED_CALLS, 1)))
    return subsets or list(searched(catalogue)), calls if calls > FITTED_CALLS else 0
