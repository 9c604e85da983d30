"""The clean-up that ends every change to an index. It also completes that of a writer that was killed."""

from contextlib import suppress

from twowire.errors import InputError
from twowire.index import learning
from twowire.index.archive import IndexArchive
from twowire.index.calls import fingerprints, shards
from twowire.index.calls.batches import store_views
from twowire.index.directory import IndexDir
from twowire.index.labels import remember_scale
from twowire.index.people.voices import remember_people


def tidy(index: IndexDir, thoroughly: bool = False) -> None:
    """Delete the calls that no file or person has. If done `thoroughly`, every greeting is checked too."""
    shards.sweep(index)
    unused = index.calls.unused()
    fingerprints.forget_repeats(index, unused, thoroughly)
    for shard, calls in shards.by_shard(index, unused):
        shards.rewrite(index, shard, dropped={call.id for call in calls})
    if index.calls.may_have_unused():
        with index.changing():
            index.calls.clear_maybe_unused()
    remember(index)


def remember(index: IndexDir) -> None:
    """Cache what searches and checks need. A damaged shard is left for them to report."""
    with suppress(InputError):
        learning.remember(index)
        remember_people(index)
        store_views(index)
        for gender in (each for each in index.system.genders if not index.learnt.get(f"scale {each}")):
            remember_scale(IndexArchive(index, gender))
