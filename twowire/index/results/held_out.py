"""Trials from a call log: each account's caller is listed from one call, and sought in all the others."""

from collections.abc import Hashable, Mapping

import numpy as np

from twowire.collection.archive import Scale
from twowire.index.archive import IndexArchive
from twowire.index.calls.metadata import call_namer, values_of
from twowire.index.catalogue.records import SearchedFile
from twowire.index.labels import Labels
from twowire.types import Array

FOLDS = 5

TRIAL = np.dtype(
    [
        *[("account", "i4"), ("file", "i8"), ("weight", "f8"), ("on_account", "?"), ("is_sampled", "?")],
        *[("score", "f8"), ("probability", "f8"), ("answer", "i1")],
    ]
)
"""The holder of an `account` against a `file`, which may be `on_account`. Each of an account's calls lists its holder
in turn, and their `weight`s add up to 1. A trial is kept whatever its score if its file `is_sampled`.
"""


def held_out_trials(archive: IndexArchive, labels: Labels) -> tuple[Array, dict[int, SearchedFile]]:
    """Return the TRIALs, and their files by number. No account is judged by a scale that was fitted to it.

    A call whose caller is plainly another account's neither lists a holder, nor has to be found.
    """
    index, accounts, is_stray = archive.index, labels.labelled.accounts, labels.labelled.is_stray
    sizes = np.bincount(accounts, ~is_stray)[accounts]
    if not len(listed := np.flatnonzero(~is_stray & (sizes > 1))):
        return np.empty(0, TRIAL), {}
    names, sampled = [file.metadata[labels.column] for file in labels.files], [x.id or 0 for x in labels.files]
    folds = np.unique(accounts[listed], return_inverse=True)[1] % FOLDS
    scales = [labels.scale({names[each] for each in listed[folds == fold]}) for fold in range(FOLDS)]
    above = min(-scale.offset / scale.slope for scale in scales)
    watchlist = archive.watchlist([labels.callers[each] for each in listed], Scale())
    hits = watchlist.search(archive.batches(), 1, above, sampled)
    hits["score"] = np.choose(folds[hits["person"]], [scale(hits["score"]) for scale in scales])

    files, call_of = index.files.by_number(np.unique(hits["call"]).tolist()), call_namer(index)
    rows, owners = np.searchsorted(sorted(files), hits["call"]), listed[hits["person"]]

    def numbered(keys: Mapping[int, Hashable]) -> tuple[Array, Array]:
        """Number the keys of the hits' files (n,), and of the files that their people were listed from (n,)."""
        known: dict[Hashable, int] = {}
        numbers = {file: known.setdefault(key, len(known)) for file, key in keys.items()}
        return np.array([numbers[x] for x in sorted(files)])[rows], np.array([numbers[x] for x in sampled])[owners]

    copies: dict[int | None, str] = {call.id: call.original for call in index.calls.with_copies()}
    calls, own_calls = numbered({number: call_of(file) for number, file in files.items()})
    is_known = (calls == own_calls) | np.equal(*numbered({n: copies.get(x.call, x.call) for n, x in files.items()}))
    trials = np.empty(len(hits), TRIAL)
    trials["account"], trials["weight"] = accounts[owners], 1 / sizes[owners]
    trials["file"], trials["score"], trials["is_sampled"] = hits["call"], hits["score"], np.isin(hits["call"], sampled)
    trials["on_account"] = np.equal(*numbered({n: file.metadata.get(labels.column) for n, file in files.items()}))
    trials["probability"], trials["answer"] = archive.judge(hits, index.calls.count_searched(), None, is_known)

    has_one = [n for n, file in files.items() if len(values_of(file.metadata.get(labels.column))) == 1]
    impostors = np.array(sampled)[is_stray | (np.bincount(accounts)[accounts] == 1)]
    is_used = ~is_known & np.isin(hits["call"], has_one) & ~(trials["on_account"] & np.isin(hits["call"], impostors))
    # Of a call's files, the sampled one stands for it, or else the one with the best score.
    order = np.flatnonzero(is_used)[np.argsort(~trials["is_sampled"][is_used], kind="stable")]
    return trials[order[np.unique((owners * len(files) + calls)[order], return_index=True)[1]]], files
