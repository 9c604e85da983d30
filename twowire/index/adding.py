"""The beginning and the end of adding a folder. Between them a step, or the API, analyses the waiting files."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index import files, shards
from twowire.index.catalogue import Catalogue
from twowire.index.forgetting import clear_workplace
from twowire.index.metadata import read_metadata, store_metadata
from twowire.index.people import enrol_again
from twowire.io.log import too_many, warn
from twowire.io.sources import parse_channel
from twowire.reports.wording import count

PROBLEMS_SHOWN = 10


class Added(NamedTuple):
    """How many files a folder has, how many of them were analysed now, and by name why some cannot be searched."""

    files: int
    analysed: int
    problems: dict[str, str]
    undecodable: dict[str, str]  # those of the problems that are in files which were taken for audio

    def __str__(self) -> str:
        return f"{count(self.files, 'file')}: {self.analysed:,} newly analysed, {len(self.problems):,} not searchable"

    def warn(self) -> None:
        problems = list((self.undecodable | self.problems).items())
        for name, problem in problems[:PROBLEMS_SHOWN]:
            warn(f"Not searched: {name}: {problem}")
        if len(problems) > PROBLEMS_SHOWN:
            warn(f"... and {len(problems) - PROBLEMS_SHOWN} more")

    def require_enough(self, max_skipped: float) -> None:
        """Files that are plainly not audio, such as a recorder's notes, do not count."""
        failed, audio = len(self.undecodable), self.files - len(self.problems) + len(self.undecodable)
        if too_many(failed, audio, max_skipped):
            name, problem = next(iter(self.undecodable.items()))
            limit = f", more than --max-skipped {max_skipped:g} allows" if failed < audio else ""
            raise InputError(
                f"{failed} of {count(audio, 'audio file')} cannot be searched{limit}. First, {name}: {problem}"
            )


def begin(
    catalogue: Catalogue,
    folder: Path,
    metadata: Path | None = None,
    channel: str = "auto",
    forgotten: bool = False,
    only: bool = False,
) -> None:
    """List a folder in the catalogue. With `only` it becomes the whole index."""
    parse_channel(channel)
    entries = files.list_files(catalogue, folder)
    sheet = read_metadata(metadata, entries) if metadata else None
    if only:
        files.keep_only(catalogue, entries)
    counts = files.note_files(catalogue, folder, entries, channel, forgotten)
    if sheet:
        store_metadata(catalogue, entries, sheet)
    with catalogue.changing():
        last_call = catalogue.value("SELECT max(id) FROM calls") or 0
        catalogue.set("adding", {"files": len(entries) - counts["forgotten"], "last_call": last_call})
        catalogue.run("DELETE FROM troubled")
        for entry, row in files.rows_of(catalogue, entries):
            if row["call"] is None:
                catalogue.run("INSERT INTO troubled VALUES (?, ?)", row["id"], not entry.problem)
    _warn_of(counts)


def _warn_of(counts: Counter[str]) -> None:
    if counts["changed"]:
        warn(f"Replaced the analysis of {count(counts['changed'], 'file')} whose audio has changed")
    if counts["forgotten"]:
        warn(f"Left out {count(counts['forgotten'], 'forgotten file')}; --forgotten true brings such files back")


def end(catalogue: Catalogue) -> Added:
    """Delete what is no longer wanted, and say what became of the folder."""
    begun = catalogue.setting("adding")
    analysed = catalogue.value("SELECT count(*) FROM calls WHERE id > ?", begun["last_call"])
    query = (
        "SELECT name, problem, is_audio FROM troubled CROSS JOIN files ON id = file WHERE call IS NULL ORDER BY name"
    )
    rows = catalogue.run(query).fetchall()
    with catalogue.changing():
        catalogue.run("DELETE FROM troubled")
        query = """SELECT DISTINCT person FROM sources WHERE role = 'confirmed'
            AND NOT EXISTS (SELECT 1 FROM files WHERE call = sources.call)"""
        enrol_again(catalogue, [row["person"] for row in catalogue.run(query).fetchall()])
    shards.tidy(catalogue)
    clear_workplace(catalogue)
    problems = {name: problem or files.WAITING for name, problem, _ in rows}
    return Added(begun["files"], analysed, problems, {name: problems[name] for name, _, audio in rows if audio})
