"""An index's calls as batches of arrays, for its `Archive`.

Reading a shard's tables and projecting its vectors takes far longer than scoring them. So a writer leaves each shard's
arrays in a file beside them. If that is missing, damaged or of other back ends, they are worked out again.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twowire.collection.archive import Batch
from twowire.enrollment.sides import Block
from twowire.errors import InputError
from twowire.index.calls.metadata import values_of
from twowire.index.calls.scope import Scope
from twowire.index.calls.shards import require_whole, scored_files
from twowire.index.calls.signs import AgentSigns, speaking_order
from twowire.index.catalogue.records import Shard
from twowire.index.directory import IndexDir
from twowire.io import journal, ownership, privacy
from twowire.io.content import number_of, state
from twowire.storage import store
from twowire.storage.batches import Selection
from twowire.types import Array

FITTED_CALLS = 20_000  # of a larger index, only about so many are read to draw the model's sample
_KIND = "shard's views"


class _Arrays(NamedTuple):
    """A shard's calls (T,) by their numbers in the catalogue, as in `Batch`, with what `AgentSigns` takes."""

    calls: Array
    originals: Array
    channels: Array
    order: Array
    block: Block
    views: list[Array]


def searched(
    index: IndexDir, gender: str, raw: bool, signs: AgentSigns, scope: Scope = Scope(), by_call: bool = False
) -> Iterator[Batch]:
    """Yield a call for each searched file, with the file's number; or else each call once, `by_call`, with its own.

    They have their `raw` vectors, or else only their views.
    """
    for shard in index.shards.all():
        yield from _batches_of(index, shard, gender, raw, signs, scope, by_call)


def sampled(index: IndexDir, gender: str) -> tuple[Iterator[Batch], int]:
    """Return the calls to fit the model to, and how many the index has if those are only a part of it."""
    calls, shards = index.calls.count_searched(), index.shards.all()
    some = [x for x in shards[:: max(calls // FITTED_CALLS, 1)] if index.calls.searched_in(x.id, 0, "")] or shards
    batches = (x for shard in some for x in _batches_of(index, shard, gender, True, AgentSigns(), Scope(), False))
    return batches, calls if calls > FITTED_CALLS else 0


def store_views(index: IndexDir) -> None:
    """Give each shard the file of its arrays, unless it has it. Call it while `writing`."""
    for shard in index.shards.all():
        for gender in (each for each in index.system.genders if not _views_file(index, shard, each).exists()):
            calls, originals, channels, order, block, _ = _from_tables(index, shard, gender)
            arrays = {"calls": calls, "originals": originals, "channels": channels, "order": order} | block._asdict()
            arrays |= {f"view{n}": x for n, x in enumerate(index.system.verifiers[gender].views(arrays.pop("vectors")))}
            for path in (shard.folder / gender).glob("views.*"):
                path.unlink()
                ownership.remove(path)
            with privacy.private_files(), journal.paused():
                store.save(_views_file(index, shard, gender), _KIND, arrays, states=_states(shard, gender))


def _batches_of(
    index: IndexDir, shard: Shard, gender: str, raw: bool, signs: AgentSigns, scope: Scope, by_call: bool
) -> Iterator[Batch]:
    rows = index.calls.searched_in(shard.id, scope.since, signs.column)
    rows = rows if scope.numbers is None else [row for row in rows if row[0] in scope.numbers]
    if by_call:
        rows = sorted({call: (call, call, cell) for _, call, cell in reversed(rows)}.values())
    if not rows:
        return
    arrays = _from_tables(index, shard, gender) if raw else _from_views(index, shard, gender)
    numbers, calls, cells = zip(*rows, strict=True)
    clues = signs.clues([()] * len(arrays.calls), arrays.channels, arrays.order)
    batch = Batch(arrays.calls, arrays.block, clues, arrays.originals, arrays.views)
    if not np.array_equal(calls, arrays.calls):
        batch = batch.take(np.searchsorted(arrays.calls, calls))
    clues = batch.clues._replace(names=[*map(lru_cache(None)(values_of), cells)])
    yield from batch._replace(numbers=np.array(numbers), clues=clues).split()


def _from_tables(index: IndexDir, shard: Shard, gender: str) -> _Arrays:
    require_whole(shard, scored_files(gender))
    calls, keys, starts, words, copied = zip(*index.calls.layout_of(shard.id), strict=True)
    orders = [speaking_order(text.split("\n")) for text in starts]
    reco2side = {key: [f"{key}-{n + 1}" for n in range(len(own))] for key, own in zip(keys, orders, strict=True)}
    _, block = Selection(shard.folder, reco2side).read(gender, index.system.verifiers[gender].dim)
    channels = [int(x) for text, own in zip(words, orders, strict=True) for x in text.split() or ["-1"] * len(own)]
    originals = [number_of(original) if original else call for call, original in zip(calls, copied, strict=True)]
    return _Arrays(np.array(calls), np.array(originals), np.array(channels), np.array([*chain(*orders)]), block, [])


def _from_views(index: IndexDir, shard: Shard, gender: str) -> _Arrays:
    with suppress(InputError), journal.paused():
        *_, arrays, meta = store.load(_views_file(index, shard, gender), _KIND)
        if meta["states"] != _states(shard, gender):  # the index was copied, or the shard is damaged
            require_whole(shard, scored_files(gender))
        block = Block(arrays["sizes"], np.empty((len(arrays["seconds"]), 0)), arrays["seconds"], arrays["is_poor"])
        views = [array for name, array in arrays.items() if name.startswith("view")]
        return _Arrays(arrays["calls"], arrays["originals"], arrays["channels"], arrays["order"], block, views)
    return _from_tables(index, shard, gender)


def _views_file(index: IndexDir, shard: Shard, gender: str) -> Path:
    return shard.folder / gender / f"views.{index.system.views_id}"


def _states(shard: Shard, gender: str) -> list[str]:
    return [state(shard.folder / name) for name in scored_files(gender)]
