"""Adding calls that were checked to the index."""

from collections.abc import Mapping
from pathlib import Path

from twowire.index.calls import adding
from twowire.index.calls.conditions import opt_out_test
from twowire.index.calls.files import resolved
from twowire.index.calls.metadata import Metadata, Sheet, column_of, store_metadata
from twowire.index.checks.checker import About
from twowire.index.directory import IndexDir
from twowire.jobs.launcher import Launcher


def add_checked(index: IndexDir, files: Mapping[Path, About]) -> list[Path]:
    """Index some files, with their accounts and agents as metadata. Return those left out, for an opt-out."""
    with index.writing():
        has_opted_out, refused, listing = opt_out_test(index), [], None
        for path, about in files.items():
            headings = column_of(index, "account", about.column) or "account", column_of(index, "agent") or "agent"
            cells = {x: value for x, value in zip(headings, (about.account, about.agent), strict=True) if value}
            if has_opted_out(cells):
                refused.append(path)
                continue
            listing = adding.list_folder(index, path, channel=about.channel)
            if cells:
                store_metadata(index, Metadata(Sheet(path), [*cells], {resolved(path): [cells]}, None))
        if listing:
            adding.finish(index, listing, Launcher())
    return refused
