"""A folder search: an index within the results, whose one person is the voice that some known calls share."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from twowire.diarization.repeats import Repeats
from twowire.evaluation.detection import DecisionOptions
from twowire.index import options
from twowire.index.archive import IndexArchive
from twowire.index.calls import adding, rebuilding
from twowire.index.calls.adding import Added
from twowire.index.calls.fingerprints import read_repeats
from twowire.index.catalogue.records import EARLIER_TARGET, TARGET, AudioOptions
from twowire.index.directory import IndexDir
from twowire.index.folder import CATALOGUE, IN_A_SEARCH
from twowire.index.history import Signature, record
from twowire.index.people.sources import listed
from twowire.index.people.target import set_target
from twowire.index.people.voices import from_shards
from twowire.index.results import writing
from twowire.index.results.search import Search
from twowire.index.results.search_report import report_search, write_matches
from twowire.io import ownership
from twowire.io.kaldi.ids import key_of_path
from twowire.io.places import write_text
from twowire.jobs.launcher import Launcher
from twowire.reports.review import AUDIO_HOURS
from twowire.reports.wording import printable
from twowire.storage import repeats
from twowire.storage.collections import save_collections
from twowire.storage.enrollments import Enrolled, save_enrollments
from twowire.storage.system_dir import SystemDir


def find_speaker(
    known: Path,
    searched: Path,
    out: Path,
    launcher: Launcher,
    costs: DecisionOptions | None,
    enrols: bool = True,
    *,
    system: Annotated[str, "neural, starter or a system's folder; by default <out>'s own, or else neural"] = "",
    gender: options.Gender = "any",
    target_sample: Annotated[str, "a file, or folder of files, with the target alone"] = "",
    exclude_sample: Annotated[str, "a file, or folder of files, each with one person who is not the target"] = "",
    channel: options.Channel = "auto",
    forgotten: options.AlsoForgotten = False,
    audio_hours: options.AudioHours = AUDIO_HOURS,
) -> tuple[Added, str]:
    """Return what became of the searched files, and the report's headline. Unless it `enrols`, the target stays."""
    with (
        writing.private_results(out, "work", "enrollment", "collection", "skipped"),
        closing(_open(out / IN_A_SEARCH, system) if enrols else IndexDir(out / IN_A_SEARCH, system)) as index,
        index.writing(),
    ):
        if enrols:
            sources, alone = listed(index, known, "call", AudioOptions(str(channel))), AudioOptions(summed=False)
            sources += listed(index, Path(target_sample), "sample", alone) if target_sample else []
            sources += listed(index, Path(exclude_sample), "excluded", alone) if exclude_sample else []
            set_target(index, sources, gender, forgotten)
        listing = adding.list_folder(index, searched, None, str(channel), forgotten, only=True, agent_channel="none")
        added = adding.finish(index, listing, launcher)
        names = (printable(Path(folder.resolve().name)) for folder in (known, searched))
        summary = "Looked in {1} for the person whom the calls in {0} share.".format(*names)
        with writing.answering(index, out, writing.MATCHES):
            search = _write_sheets(index, out, costs)
            _write_kaldi_files(index, out, search.people[0].number)
            return added, report_search(out, search, audio_hours, summary, known_as=out)


def _open(folder: Path, system: str) -> IndexDir:
    """With another system than last time the calls are analysed again, unless the user has listed other people."""
    if system and (folder / CATALOGUE).exists():
        with closing(IndexDir(folder)) as old:
            has_only_targets = all(x.name == TARGET or x.name.startswith(EARLIER_TARGET) for x in old.people.all())
            if has_only_targets and old.settings.get("system_id") not in SystemDir(system).ids:
                with old.changing():
                    earlier = old.settings.get("system_id")
                    rebuilding.change_system(old, system)
                    record(old, Signature(), "changed system", detail=f"from {earlier}")
    return IndexDir.make(folder, system)


def _write_sheets(index: IndexDir, out: Path, costs: DecisionOptions | None) -> Search:
    """An ambiguous enrolment also gives a sheet for each of its voices."""
    search = Search(index, costs, max_rows=0, only=TARGET)
    write_matches(out / writing.MATCHES, index, search.rows(), with_person=False)
    voices = search.people[0].enrollment.voices
    sheets = [out / f"matches_voice{number + 1}.csv" for number in range(len(voices)) if len(voices) > 1]
    for voice, path in enumerate(sheets):
        write_matches(path, index, Search(index, costs, max_rows=0, only=TARGET, voice=voice).rows(), with_person=False)
    for path in set(out.glob("matches_voice*.csv")) - set(sheets):
        ownership.remove(path)
    return search


def _write_kaldi_files(index: IndexDir, out: Path, person: int) -> None:
    """Write the enrolment and the archive's model, as steps/verify.sh takes them, and the list of what was skipped."""
    [target], system_id = from_shards(index, [index.people.numbered(person)]), index.system.id
    save_enrollments(out / "enrollment", {TARGET: Enrolled(target.gender, target.enrollment)}, system_id)
    repeats.save_repeats(out / "enrollment" / repeats.FILE, Repeats(read_repeats(index).recordings))
    model = IndexArchive(index, target.gender).model
    save_collections(out / "collection", {target.gender: model} if model else {}, system_id)
    unused = [*(source for source in index.sources.of() if not source.call), *index.files.unsearched()]
    lines = (f"{key_of_path(Path(each.name))}\t{each.name}: {each.problem}\n" for each in unused)
    write_text(out / "skipped", "".join(lines))
