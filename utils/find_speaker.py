#!/usr/bin/env python3
"""The two ends of steps/find_speaker.sh: `enroll` puts the target in <out>/work/index, and `report` searches it.

Example:
  find_speaker.py enroll known_calls/ all_calls/ exp/search
"""

import shutil
from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import run
from twowire.diarization.repeats import Repeats
from twowire.evaluation.detection import DecisionOptions
from twowire.index import adding, people, results
from twowire.index.blocks import draw_from
from twowire.index.catalogue import FILE, Catalogue
from twowire.index.files import Hearing
from twowire.index.search import Search
from twowire.index.shards import read_repeats
from twowire.index.sources import listed
from twowire.io import ownership
from twowire.io.ids import key_of_path
from twowire.io.places import write_text
from twowire.io.sources import CHANNEL_HELP
from twowire.jobs.keys import work_key
from twowire.reports.search_report import AUDIO_HOURS
from twowire.storage import repeats
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.storage.samples import save_samples
from twowire.system import System

TARGET = "target"


def open_index(folder: Path, system: System) -> Catalogue:
    """Analyses by another system or version are dropped, as in any step, unless the user's own work rests on them."""
    key = work_key(system.id, system.diarizer_files)
    if (folder / FILE).exists():
        old = Catalogue(folder, create=True)
        with old.writing():
            used = old.value("SELECT 1 FROM marks UNION SELECT 1 FROM people WHERE name != ?", TARGET)
            if old.setting("made_with") != key and not used:
                (folder / FILE).write_bytes(b"")
                shutil.rmtree(folder / "batch", ignore_errors=True)
                shutil.rmtree(folder / "sides", ignore_errors=True)
                (folder / repeats.FILE).unlink(missing_ok=True)
        old.close()
    catalogue = Catalogue(folder, str(system.path), create=True)
    with catalogue.changing():
        catalogue.set("made_with", key)
    return catalogue


def report(catalogue: Catalogue, out: Path, costs: DecisionOptions, audio_hours: float, summary: str) -> str:
    """An ambiguous enrolment also gives a table for each of its voices."""
    search = Search(catalogue, costs, max_rows=0, shortlist=0, only=TARGET)
    [target] = search.people
    results.write_matches(out / results.MATCHES, search, with_person=False)
    tables = (
        [out / f"matches_voice{n + 1}.csv" for n in range(len(target.enrollment.voices))]
        if len(target.enrollment.voices) > 1
        else []
    )
    for voice, path in enumerate(tables):
        results.write_matches(
            path, Search(catalogue, costs, max_rows=0, shortlist=0, only=TARGET, voice=voice), with_person=False
        )
    for path in set(out.glob("matches_voice*.csv")) - set(tables):
        ownership.remove(path)
    save_enrollments(out / "enrollment", {TARGET: Enrolled(target.gender, target.enrollment)}, catalogue.system.id)
    repeats.save_repeats(out / "enrollment" / repeats.FILE, Repeats(read_repeats(catalogue).recordings))
    sample = draw_from(catalogue, target.gender)
    save_samples(out / "collection", {} if sample is None else {target.gender: sample}, catalogue.system.id)
    query = """SELECT name, problem FROM sources WHERE call IS NULL
        UNION ALL SELECT name, problem FROM files WHERE call IS NULL"""
    lines = (f"{key_of_path(Path(name))}\t{name}: {problem}\n" for name, problem in catalogue.run(query))
    write_text(out / "skipped", "".join(lines))
    return results.report_search(out, search, audio_hours, summary)


def main(
    action: Literal["enroll", "report"],
    known: Path,
    searched: Path,
    out: Path,
    *,
    system: Annotated[str, "starter, or a system's folder"] = "starter",
    gender: Annotated[Literal["any", "f", "m"], "the target's"] = "any",
    target_sample: Annotated[str, "file or folder with the target alone"] = "",
    exclude_sample: Annotated[str, "file or folder with others, one to a file"] = "",
    channel: Annotated[str, CHANNEL_HELP] = "auto",
    costs: DecisionOptions = DecisionOptions(),
    audio_hours: Annotated[float, "hours of calls to copy beside the report"] = AUDIO_HOURS,
    max_skipped: Annotated[float, "largest share of the audio files that may be unusable"] = 0.5,
) -> None:
    if action == "enroll":
        catalogue = open_index(out / "work/index", System(system))
        with catalogue.writing():
            sources = listed(catalogue, known, "call", Hearing(channel))
            sources += listed(catalogue, Path(target_sample), "sample", Hearing(summed=False)) if target_sample else []
            sources += (
                listed(catalogue, Path(exclude_sample), "excluded", Hearing(summed=False)) if exclude_sample else []
            )
            people.add_person(catalogue, TARGET, sources, gender, ignore=False, afresh=True)
        return
    catalogue = Catalogue(out / "work/index", system)
    with catalogue.writing():
        added = adding.end(catalogue)
        names = (results.printable(Path(folder.resolve().name)) for folder in (known, searched))
        summary = "The speaker shared by the calls in {}, looked for in {}.".format(*names)
        with catalogue.reading():
            headline = report(catalogue, out, costs, audio_hours, summary)
    added.warn()
    added.require_enough(max_skipped)
    print(f"{headline}. Wrote {out / results.MATCHES} and {out / 'report.html'}")


if __name__ == "__main__":
    run(main)
