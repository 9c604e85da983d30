"""The first and last stages of adding a folder. In between, the module `analysing` handles the new files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from twowire.errors import InputError
from twowire.index import files
from twowire.index.catalogue import Catalogue
from twowire.index.enrolling import enrol_again
from twowire.index.folder import clear_batch
from twowire.index.learning import recall
from twowire.index.metadata import Sheet, read_metadata, store_metadata
from twowire.index.records import WAITING
from twowire.index.tidying import remember, tidy
from twowire.io.kaldi.sources import parse_channel
from twowire.io.log import too_many, warn
from twowire.reports.wording import count, some_of

PROBLEMS_SHOWN = 10


class Added(NamedTuple):
    """How many files a folder has, how many of them were analysed now, and by name why some cannot be searched."""

    files: int
    analysed: int
    problems: dict[str, str]
    undecodable: dict[str, str]  # the problems with files that looked like audio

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
    sheet: Sheet | None = None,
    channel: str = "auto",
    forgotten: bool = False,
    only: bool = False,
    agent_channel: str = "",
) -> None:
    """List a folder in the catalogue. With `only` it becomes the whole index."""
    parse_channel(channel)
    if not (agent_channel in ("", "auto", "none") or agent_channel.isdecimal()):
        raise InputError(f"the agents' channel must be auto, none or a number from 0, not '{agent_channel}'")
    entries = files.list_files(catalogue, folder)
    metadata = read_metadata(catalogue, sheet, entries) if sheet else None
    if only:
        files.keep_only(catalogue, entries)
    with catalogue.changing():
        catalogue.set("listing", listing := catalogue.setting("listing", 0) + 1)
        if agent_channel:
            catalogue.set("agent_channel", agent_channel)
    noted = files.note_files(catalogue, folder, entries, channel, forgotten, listing)
    if metadata:
        store_metadata(catalogue, metadata)
    with catalogue.changing():
        start(catalogue, len(entries) - len(noted.forgotten), listing)
    _warn_of(noted.replaced, noted.forgotten)


def start(catalogue: Catalogue, num_files: int, listing: int = 0) -> None:
    """Record which files `end` will report on: those of one listing, or else all."""
    catalogue.set("adding", {"files": num_files, "listing": listing, "last_call": catalogue.last_call()})


def _warn_of(replaced: Sequence[str], forgotten: Sequence[str]) -> None:
    if replaced:
        warn(f"Replaced {count(len(replaced), 'call')} whose file now holds other audio: {some_of(replaced)}")
    if forgotten:
        warn(f"Left out {count(len(forgotten), 'forgotten file')}; --forgotten true brings such files back")


def end(catalogue: Catalogue) -> Added:
    """Enrol again whoever needs it, delete what is no longer wanted, and say what became of the files."""
    begun = catalogue.setting("adding")
    with catalogue.changing():
        catalogue.delete_marks_without_file()
        catalogue.unlearn()
    remember(catalogue)
    with catalogue.changing():
        people = {person.id: person for person in catalogue.people_to_enrol_again()}
        unsound = {
            person.id: person for person in catalogue.people() if person.choice.status in ("ambiguous", "doubtful")
        }
        if unsound and recall(catalogue).agents:  # one of their voices may have turned out to be an agent's
            people |= unsound
        enrol_again(catalogue, people.values())
    clear_batch(catalogue.folder)
    tidy(catalogue)
    failed = list(catalogue.unsearched(listing=begun["listing"]))
    problems = {file.name: file.problem or WAITING for file in failed}
    undecodable = {file.name: problems[file.name] for file in failed if file.digest}
    return Added(begun["files"], catalogue.last_call() - begun["last_call"], problems, undecodable)
