#!/usr/bin/env python3
"""The analyst's steps. Each function is the step of its name: it calls `Index`, and says what came of it.

A step's options are the annotated parameters of the method that it calls, and its help is its script's opening comment.

Example:
  analyst.py steps/mark.sh exp/index marks.csv
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import nan
from pathlib import Path
from typing import Annotated, Any

from twowire.cli import warn
from twowire.cli.steps import StepOptions, options_of, run_step, tell
from twowire.errors import InputError
from twowire.evaluation.detection import CostOptions
from twowire.index import folder_search
from twowire.index.calls.adding import Added
from twowire.index.checks.adding import add_checked
from twowire.index.checks.checker import About, Checked, Desk
from twowire.index.checks.listening import STREAM, listen
from twowire.index.directory import IndexDir
from twowire.index.forgetting import Forgotten
from twowire.index.history import Signature
from twowire.index.index import Index
from twowire.index.moving import Move
from twowire.index.options import Channel
from twowire.index.results import comparing, evaluation_report, listing, writing
from twowire.index.results.search import UNSCORED
from twowire.io.audio import headerless
from twowire.io.sheets.writing import file_text, number_text, plain_text, print_sheet
from twowire.reports import review
from twowire.reports.wording import count, made_by, printable
from twowire.service.options import ServeOptions
from twowire.storage.provided import choose_default
from twowire.storage.system_dir import SystemDir

SystemName = Annotated[str, "neural, starter or a system's folder; by default the index's own, or else neural"]


@options_of(Index.add_calls)
def index_calls(step: StepOptions, folder: Path, index: Path, *, system: SystemName = "", **options: Any) -> None:
    _need(folder, options["metadata"])
    opened = Index(index, system, launcher=step.launcher)
    with _analysing(step, opened.directory):
        _conclude(step, opened.directory, opened.add_calls(folder, **options))


@options_of(Index.repair)
def repair_index(step: StepOptions, index: Path, **options: Any) -> None:
    opened = Index(index, create=False, launcher=step.launcher)
    with _analysing(step, opened.directory):
        _conclude(step, opened.directory, opened.repair(**options))


@options_of(Index.change_system)
def change_system(step: StepOptions, system: str, index: Path, new_index: Path, **options: Any) -> None:
    opened = Index(index, create=False, launcher=step.launcher)
    with _analysing(step, new := Move(opened.directory, new_index, system, Signature(**options)).new):
        _conclude(step, new, opened.change_system(system, new_index, **options))


@options_of(Index.add_person)
def add_person(_: StepOptions, index: Path, name: str, *recordings: str, **options: Any) -> None:
    tell(f"Listed {listing.describe_person(Index(index, create=False).add_person(name, recordings, **options))}")


@options_of(folder_search.find_speaker)
def find_speaker(
    step: StepOptions, known: Path, searched: Path, out: Path, *, costs: CostOptions = CostOptions(), **options: Any
) -> None:
    _need(known, searched, options["target_sample"], options["exclude_sample"])
    with step.working_in(out, f"Searching {searched}"):
        added, headline = folder_search.find_speaker(
            known, searched, out, step.launcher, costs.given(), step.stage <= 1, **options
        )
    added.warn()
    added.require_enough(step.max_skipped)
    _point_to(headline, out, writing.MATCHES)


@options_of(Index.search)
def search_index(
    step: StepOptions, index: Path, out: Path, *, costs: CostOptions = CostOptions(), **options: Any
) -> None:
    with _asking(step, index, out) as opened:
        _point_to(opened.search(out, costs=costs.given(), **options).headline, out, writing.MATCHES)


@options_of(Index.link)
def link_voices(step: StepOptions, index: Path, out: Path, **options: Any) -> None:
    with _asking(step, index, out) as opened:
        _point_to(opened.link(out, **options).headline, out, writing.VOICES)


@options_of(Index.check_accounts)
def check_accounts(step: StepOptions, index: Path, out: Path, **options: Any) -> None:
    with _asking(step, index, out) as opened:
        _point_to(opened.check_accounts(out, **options).headline, out, writing.ACCOUNTS)


@options_of(Index.check_call)
def check_call(_: StepOptions, index: Path, *files: str, costs: CostOptions = CostOptions(), **options: Any) -> None:
    """The list is read once, for all the files."""
    if STREAM in files and (options["add"] or len(files) > 1):
        raise InputError("a live call is checked alone, and has no file to add; index its recording afterwards")
    about = About(options["account"].strip(), options["agent"].strip(), options["channel"], options["account_column"])
    desk = Desk(opened := IndexDir(index), costs.given())
    if STREAM in files:
        heard = listen(desk, about, sys.stdin.buffer, os.environ[headerless.VARIABLE])
        print_sheet([*Checked._fields, "made_by"], _cells(heard, opened.made_by))
        return
    checker, usable = desk.open(about), list[Path]()

    def lines() -> Iterator[Checked]:
        for path in map(Path, files):
            try:
                yield from checker.check(path)
                usable.append(path)
            except InputError as error:
                if len(files) == 1:
                    raise
                warn(str(error))
                yield Checked(printable(path), "", UNSCORED, nan, nan)

    print_sheet([name for name in Checked._fields if name != "second"] + ["made_by"], _cells(lines(), opened.made_by))
    if options["add"] and usable:
        add_checked(opened, dict.fromkeys(usable, about))
    if len(usable) < len(files):
        raise InputError(f"{len(files) - len(usable)} of {count(len(files), 'file')} could not be checked")


def serve_calls(
    step: StepOptions, index: Path, *, options: ServeOptions = ServeOptions(), costs: CostOptions = CostOptions()
) -> None:
    from twowire.service.server import serve  # asyncio is slow to import, and no other step needs it

    os.umask(0o77)
    serve(index, options, costs.given(), step.launcher.jobs)


@options_of(Index.run_night)
def run_night(step: StepOptions, folder: Path, index: Path, out: Path, **options: Any) -> None:
    with _asking(step, index, out) as opened:
        status = opened.run_night(folder, out, **options)
    counts = status.counts
    alerts = count(counts["list_alerts"] + counts["account_alerts"], "alert")
    tell(f"{count(counts['searched'], 'new call')}, and {alerts}. See {printable(out)}")
    if not status.ok:
        raise InputError(f"the night went wrong: {'; '.join(status.problems)}")


def compare(
    _: StepOptions,
    first: Path,
    second: Path,
    *,
    index: Annotated[str, "an index of calls from the same source, to learn what strangers score on such calls"] = "",
    system: SystemName = "",
    channel: Channel = "auto",
    costs: CostOptions = CostOptions(),
) -> None:
    _need(first, second)
    opened = IndexDir(Path(index), system) if index else None
    models = opened.system if opened else SystemDir(system or choose_default().name)
    found = comparing.compare(models, first, second, costs.given(), opened, str(channel))
    print(f"decision: {found.decision}\nscore: {found.score:.2f}\nprobability: {found.probability:.3f}")
    if found.decision != "no":
        print(f"first_start_times: {found.first_start_times}\nsecond_start_times: {found.second_start_times}")
    if found.note:
        print(f"note: {found.note}")
    print(f"made_by: {made_by(str(models.path), models.id)}")


@options_of(Index.mark)
def mark(_: StepOptions, index: Path, *marks: Path, **options: Any) -> None:
    tell(f"Kept {count(Index(index, create=False).mark(marks, **options), 'mark')}")


@options_of(Index.evaluate)
def evaluate(
    step: StepOptions,
    index: Path,
    out: Path,
    *,
    columns: Annotated[str, "columns of the call log to break the figures down by, separated by commas"] = "",
    **options: Any,
) -> None:
    with _asking(step, index, out) as opened:
        headline = opened.evaluate(out, filter(str.strip, columns.split(",")), **options).headline
    tell(f"{headline} See {printable(out / evaluation_report.PAGE)} and {printable(out / evaluation_report.SHEET)}")


@options_of(Index.share_hits)
def share_hits(
    _: StepOptions,
    index: Path,
    person: str,
    page: Path,
    call: str | None = None,
    *more_calls: str,
    columns: Annotated[str, "columns of the metadata to show for each call, separated by commas; by default none"] = "",
    **options: Any,
) -> None:
    calls, headings = () if call is None else (call, *more_calls), filter(str.strip, columns.split(","))
    number = Index(index, create=False).share_hits(person, page, calls, headings, **options)
    other = " It also plays, and names, another recording as the known voice; see --known." * (not options["known"])
    tell(f"Wrote {page}, with {count(number, 'call')}.{other} Listen to it before you send it.")


@options_of(Index.forget)
def forget(
    _: StepOptions,
    index: Path,
    first_call: str | None = None,
    *more_calls: str,
    person: Annotated[str, "a person to remove, with their marks and the calls given only to enrol them"] = "",
    call: Annotated[str, "a call to remove"] = "",
    **options: Any,
) -> None:
    given = [word.partition("=")[0] for word in sys.argv]
    if any(given.count(option) > 1 for option in ("--person", "--call", "--where")):  # the first would be lost
        raise InputError("give --person, --call and --where once each; further calls may follow <index>")
    calls = [*(() if first_call is None else (first_call, *more_calls)), *filter(None, [call])]
    if not (calls or person or options["before"] or options["where"]):
        raise InputError("name a call to forget, or give --person, --before or --where")
    _tell_of(Index(index, create=False).forget(people=person or (), calls=calls, **options), options["dry_run"])


@options_of(Index.opt_out)
def opt_out(
    _: StepOptions, index: Path, where: str, *, undo: Annotated[bool, "accept such calls again"] = False, **options: Any
) -> None:
    opened = Index(index, create=False)
    if undo and options["dry_run"]:
        raise InputError("--dry-run cannot go with --undo")
    if undo:
        opened.undo_opt_out(where, by=options["by"], reason=options["reason"])
        tell(f"New calls with {where} are accepted again. Earlier ones come back only with --forgotten true.")
        return
    _tell_of(opened.opt_out(where, **options), options["dry_run"])
    if not options["dry_run"]:
        tell(f"From now on, calls with {where} are neither analysed nor checked.")


def _tell_of(found: Forgotten, dry_run: bool) -> None:
    forgot, kept, erased = ("Would forget", "Would keep", "Would erase") if dry_run else ("Forgot", "Kept", "Erased")
    lists = {forgot: found.gone, kept: found.kept, f"{erased} from": found.erased, "Not reached:": found.unreached}
    for verb, items in lists.items():
        for name, reason in items:
            print(f"{verb} {name}: {reason}", flush=True)
    what = f"{count(found.people, 'person', 'people')} and " * bool(found.people) + count(found.files, "file")
    rest = "The audio, and results already written, are as they were."
    if found.from_results:
        left = "the results that were not reached" if found.unreached else "any copies that you made of results"
        rest = f"The audio, and {left}, are yours to delete."
    tell(f"{forgot} {what}. {'Nothing was changed.' if dry_run else rest}")


def _need(*paths: str | Path | None) -> None:
    for path in filter(None, paths):
        if not os.path.exists(path):
            raise InputError(f"{path}: no such file or directory")


@contextmanager
def _analysing(step: StepOptions, index: IndexDir) -> Iterator[None]:
    with step.working_in(index.given, "Analysing the calls", wait=True):
        yield


def _conclude(step: StepOptions, index: IndexDir, added: Added) -> None:
    added.warn()
    added.require_enough(step.max_skipped)
    tell(f"{added}. The index is {index.given}")
    if agents := listing.describe_agents(index):
        tell(f"Agents, who are not taken for callers: {agents}")


@contextmanager
def _asking(step: StepOptions, index: Path, out: Path) -> Iterator[Index]:
    _need(index)
    opened = Index(index, create=False, launcher=step.launcher)
    if out.exists() and out.samefile(index):
        raise InputError(f"{out}: this is the index; name another folder for the results")
    with step.working_in(out):
        yield opened


def _point_to(headline: str, out: Path, sheet: str) -> None:
    tell(f"{headline} Listen in {printable(out / review.FILE)}, or see {printable(out / sheet)}")


def _cells(lines: Iterable[Checked], origin: str) -> Iterator[list[str]]:
    for file, person, decision, probability, score, second, note in lines:
        names = [file if file == STREAM else file_text(file, first=True), plain_text(person), decision]
        numbers = [number_text(probability, 3), number_text(score, 2), *[f"{second}"] * (second is not None)]
        yield [*names, *numbers, plain_text(note), origin]


if __name__ == "__main__":
    script = Path(sys.argv.pop(1))
    run_step(script, globals()[script.stem])
