"""The clean-up that ends every change to an index. It also completes that of a writer that was killed."""

from contextlib import suppress

from twowire.errors import InputError
from twowire.index import fingerprints, learning, shards
from twowire.index.catalogue import Catalogue
from twowire.index.people import remember_people


def tidy(catalogue: Catalogue, thoroughly: bool = False) -> None:
    """Delete the calls that no file or person has. If done `thoroughly`, every greeting is checked too."""
    shards.sweep(catalogue)
    unused = catalogue.unused_calls()
    fingerprints.forget_repeats(catalogue, unused, thoroughly)
    for shard, calls in shards.by_shard(catalogue, unused):
        shards.rewrite(catalogue, shard, dropped={call.id for call in calls})
    catalogue.clear_maybe_unused()
    remember(catalogue)


def remember(catalogue: Catalogue) -> None:
    """Cache what searches and checks need. A damaged shard is left for them to report."""
    with suppress(InputError):
        learning.remember(catalogue)
        remember_people(catalogue)
