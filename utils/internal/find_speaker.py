#!/usr/bin/env python3
"""Two parts of steps/find_speaker.sh: `enroll` puts the target in <out>/work/index, and `report` searches it.

Example:
  find_speaker.py enroll known_calls/ all_calls/ exp/search
"""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import run
from twowire.diarization.repeats import Repeats
from twowire.evaluation.detection import CostOptions, DecisionOptions
from twowire.index import adding, rebuilding, results
from twowire.index.adding_people import TARGET, set_target
from twowire.index.catalogue import Catalogue
from twowire.index.fingerprints import read_repeats
from twowire.index.folder import CATALOGUE, IN_A_SEARCH
from twowire.index.people import from_shards
from twowire.index.questions import Here
from twowire.index.records import AudioOptions
from twowire.index.search import Search
from twowire.index.search_results import report_search, write_matches
from twowire.index.sources import listed
from twowire.io import ownership
from twowire.io.kaldi.ids import key_of_path
from twowire.io.kaldi.sources import CHANNEL_HELP
from twowire.io.places import write_text
from twowire.reports.review import AUDIO_HOURS
from twowire.reports.wording import printable
from twowire.storage import repeats
from twowire.storage.collections import save_collections
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.system import System


def open_index(folder: Path, system: str) -> Catalogue:
    """With another system than last time the calls are analysed again, unless the user has listed other people."""
    if system and (folder / CATALOGUE).exists():
        with closing(Catalogue(folder)) as old:
            if old.setting("system_id") not in System(system).ids and all(each.name == TARGET for each in old.people()):
                with old.changing():
                    rebuilding.change_system(old, system)
    return Catalogue(folder, system, create=True)


def report(catalogue: Catalogue, out: Path, costs: DecisionOptions | None, audio_hours: float, summary: str) -> str:
    """An ambiguous enrolment also gives a table for each of its voices."""
    asked = Here(catalogue)
    search = Search(asked, costs, max_rows=0, only=TARGET)
    [target] = search.people
    write_matches(out / results.MATCHES, search, with_person=False)
    tables = (
        [out / f"matches_voice{n + 1}.csv" for n in range(len(target.enrollment.voices))]
        if len(target.enrollment.voices) > 1
        else []
    )
    for voice, path in enumerate(tables):
        write_matches(path, Search(asked, costs, max_rows=0, only=TARGET, voice=voice), with_person=False)
    for path in set(out.glob("matches_voice*.csv")) - set(tables):
        ownership.remove(path)
    [with_turns] = from_shards(catalogue, [catalogue.person(target.number)])
    save_enrollments(out / "enrollment", {TARGET: Enrolled(target.gender, with_turns.enrollment)}, catalogue.system.id)
    repeats.save_repeats(out / "enrollment" / repeats.FILE, Repeats(read_repeats(catalogue).recordings))
    save_collections(
        out / "collection",
        {x: model for x, model in asked.collections.items() if x == target.gender},
        catalogue.system.id,
    )
    unused = [*(source for source in catalogue.sources() if not source.call), *catalogue.unsearched()]
    lines = (f"{key_of_path(Path(each.name))}\t{each.name}: {each.problem}\n" for each in unused)
    write_text(out / "skipped", "".join(lines))
    return report_search(out, search, audio_hours, summary, index=out)


def main(
    action: Literal["enroll", "report"],
    known: Path,
    searched: Path,
    out: Path,
    *,
    system: Annotated[str, "by default <out>'s own, or else neural if it is available"] = "",
    gender: Annotated[Literal["any", "f", "m"], "the target's"] = "any",
    target_sample: Annotated[str, "file or folder with the target alone"] = "",
    exclude_sample: Annotated[str, "file or folder with others, one to a file"] = "",
    channel: Annotated[str, CHANNEL_HELP] = "auto",
    forgotten: Annotated[bool, "also use recordings that were forgotten"] = False,
    costs: CostOptions = CostOptions(),
    audio_hours: Annotated[float, "hours of calls to copy beside the report"] = AUDIO_HOURS,
    max_skipped: Annotated[float, "largest share of the audio files that may be unusable"] = 0.5,
) -> None:
    with results.private_results(out, "work", "enrollment", "collection", "skipped"):
        if action == "enroll":
            catalogue, alone = open_index(out / IN_A_SEARCH, system), AudioOptions(summed=False)
            sources = listed(catalogue, known, "call", AudioOptions(channel))
            sources += listed(catalogue, Path(target_sample), "sample", alone) if target_sample else []
            sources += listed(catalogue, Path(exclude_sample), "excluded", alone) if exclude_sample else []
            set_target(catalogue, sources, gender, forgotten)
            return
        catalogue = Catalogue(out / IN_A_SEARCH, system)
        with catalogue.writing():
            added = adding.end(catalogue)
            names = (printable(Path(folder.resolve().name)) for folder in (known, searched))
            summary = "Looked in {1} for the person whom the calls in {0} share.".format(*names)
            with results.answering(catalogue, out):
                headline = report(catalogue, out, costs.given(), audio_hours, summary)
    added.warn()
    added.require_enough(max_skipped)
    print(results.closing_line(headline, out, results.MATCHES))


if __name__ == "__main__":
    run(main)
