"""An index's calls as a stream of arrays, and work on that stream by several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from twowire.backend.collection import draw_sample
from twowire.index.catalogue import Catalogue
from twowire.index.records import Shard
from twowire.index.shards import read_block
from twowire.storage.sides import Block
from twowire.types import Array

T = TypeVar("T")
U = TypeVar("U")
SAMPLED_FILES = 10_000  # up to which an index learns from the very sides that the steps would
CALLS_IN_A_BATCH = 500


class Batch(NamedTuple):
    """The numbers (T,) of some files, and their calls as the extractor of each gender describes them."""

    files: Array
    blocks: Mapping[str, Block]

    @property
    def sizes(self) -> Array:
        return next(iter(self.blocks.values())).sizes

    def only(self, kept: Array) -> "Batch":
        """Return the calls for which `kept` (T,) is true."""
        sides = kept.repeat(self.sizes)
        blocks = {gender: Block(a[kept], b[sides], c[sides]) for gender, (a, b, c) in self.blocks.items()}
        return Batch(self.files[kept], blocks)


def in_threads(work: Callable[[T], U], items: Iterable[T], threads: int) -> Iterator[U]:
    """As `map`, but only a few items ahead."""
    with ThreadPoolExecutor(threads) as pool:
        running = deque[Future[U]]()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (each.result() for each in running)


def read_batches(
    catalogue: Catalogue,
    genders: Sequence[str],
    since: float = 0,
    threads: int = 1,
    select: Callable[[Batch], Batch] | None = None,
    every: int = 1,
) -> Iterator[Batch]:
    """Yield the calls added `since` a time, or one in `every`, that `select` keeps, in even batches."""

    def shards() -> Iterator[tuple[Shard, list[tuple[int, str]]]]:
        for shard in catalogue.shards():
            if rows := catalogue.searched_in(shard.id, since, every):
                yield shard, rows

    def read(found: tuple[Shard, list[tuple[int, str]]]) -> Batch:
        files, keys = zip(*found[1], strict=True)
        batch = Batch(np.array(files), {gender: read_block(found[0], gender, keys) for gender in genders})
        return select(batch) if select else batch

    held: list[Batch] = []
    for batch in in_threads(read, shards(), threads):
        pieces = np.arange(len(batch.files)) // CALLS_IN_A_BATCH
        for piece in np.unique(pieces):
            held.append(batch.only(pieces == piece))
            if sum(len(each.files) for each in held) >= CALLS_IN_A_BATCH:
                yield _joined(held)
                held = []
    if held:
        yield _joined(held)


def _joined(batches: Sequence[Batch]) -> Batch:
    blocks = {
        gender: Block(*map(np.concatenate, zip(*(batch.blocks[gender] for batch in batches), strict=True)))
        for gender in batches[0].blocks
    }
    return Batch(np.concatenate([batch.files for batch in batches]), blocks)


def draw_from(catalogue: Catalogue, gender: str) -> Array | None:
    """Return the sample from which the collection is learnt. It is of the whole index, whatever part is searched."""
    calls = catalogue.count_searched_calls()
    batches = read_batches(catalogue, [gender], every=max(1, -(-calls // SAMPLED_FILES)))
    parts = [batch.blocks[gender].vectors for batch in batches]
    return draw_sample(np.concatenate(parts)) if parts else None
