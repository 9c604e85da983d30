"""An index's calls as a stream of arrays, and work on that stream by several threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from twowire.backend.collection import draw_sample
from twowire.index.catalogue import Catalogue
from twowire.index.shards import Block, locate, read_block_from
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
    query = """SELECT files.id, place FROM calls CROSS JOIN files ON call = calls.id
        WHERE shard = ?1 AND (NOT ?2 OR added >= ?2) AND calls.id % ?3 = 0"""

    def shards() -> Iterator[tuple[Array, Path, dict[str, str]]]:
        for [shard] in catalogue.run("SELECT id FROM shards ORDER BY id").fetchall():
            if len(rows := np.fromiter(chain.from_iterable(catalogue.run(query, shard, since, every)), int)):
                yield rows, *locate(catalogue, shard)

    def read(shard: tuple[Array, Path, dict[str, str]]) -> Batch:
        rows, folder, checksums = shard
        blocks = {gender: read_block_from(folder, checksums, gender, rows[1::2], every == 1) for gender in genders}
        return select(Batch(rows[::2], blocks)) if select else Batch(rows[::2], blocks)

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
    calls = min(catalogue.value("SELECT count(call) FROM files"), catalogue.value("SELECT count(*) FROM calls"))
    batches = read_batches(catalogue, [gender], every=max(1, -(-calls // SAMPLED_FILES)))
    parts = [batch.blocks[gender].vectors for batch in batches]
    return draw_sample(np.concatenate(parts)) if parts else None
