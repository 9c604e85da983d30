"""Deleting what an index no longer refers to. Every writer ends with it, and so finishes for one that was killed."""

from twowire.index import fingerprints, shards
from twowire.index.catalogue import Catalogue


def tidy(catalogue: Catalogue, thoroughly: bool = False) -> None:
    """Delete the calls that no file or person has. If done `thoroughly`, every greeting is checked too."""
    shards.sweep(catalogue)
    unused = catalogue.unused_calls()
    fingerprints.forget_repeats(catalogue, unused, thoroughly)
    for shard, calls in shards.by_shard(catalogue, unused):
        shards.rewrite(catalogue, shard, dropped={call.id for call in calls})
    catalogue.clear_maybe_unused()
