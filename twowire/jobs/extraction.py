"""From a data directory to its turns or its sides, shared among jobs, and reusing the calls that are done.

The steps and the index both run this as `python -m twowire.cli.extract`. With one job or few calls on this machine, it
all happens in that process, which decodes each call once. Otherwise each pass is launched as jobs of the same command.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np

from twowire.analysis.call import find_turns
from twowire.analysis.driver import Driver, in_two_passes
from twowire.diarization.repeats import Repeats, Survey
from twowire.errors import InputError
from twowire.io import journal, ownership
from twowire.io.kaldi import tables
from twowire.io.kaldi.rttm import format_rttm
from twowire.io.kaldi.sources import Source, SourceOptions, format_regions, list_sources, share_of
from twowire.io.log import log, warn
from twowire.io.places import Place, concatenate, open_text_output
from twowire.jobs.keys import analysis_key
from twowire.jobs.parts import analyse_into_parts, join_parts
from twowire.jobs.progress import Progress
from twowire.storage import fingerprints, repeats
from twowire.storage.fingerprints import Fingerprints, entry_name
from twowire.storage.system_dir import SystemDir

Pass = Literal["fingerprint", "diarize", "analyse"]
FEW_CALLS, FEW_BYTES = 16, 1 << 24  # about a quarter of an hour of telephone calls
KEYS, COPIES, _RECORDED = "split/keys", "split/copies", "split/recorded"


@dataclass(frozen=True)
class ExtractionOptions:
    result: Annotated[Literal["turns", "sides", "parts"], "an rttm, a sides directory, or its parts unjoined"] = "sides"
    remove_repeats: Annotated[bool, "leave out greetings and other recordings that the calls repeat"] = True
    known_repeats: Annotated[str, "the file `repeats` of other calls, whose recordings are left out too"] = ""
    remember: Annotated[bool, "also keep the latest calls' fingerprints, to find greetings in a later batch"] = False
    independent: Annotated[bool, "compare no call with another"] = False
    sources: SourceOptions = field(default=SourceOptions())


class Extraction:
    """The analysis of the calls in `data` into a `folder`, by at most so many `jobs`."""

    def __init__(self, system: SystemDir, data: Path, folder: Path, options: ExtractionOptions, jobs: int) -> None:
        self._system, self._data, self._folder, self._options = system, data, folder, options
        self._sources = list_sources(data, options.sources)
        self._finds_repeats = options.remove_repeats and options.sources.summed and not options.sources.rttm
        self.jobs = max(min(jobs, len({source.recording for source in self._sources})), 1)

    @property
    def is_small(self) -> bool:
        """Whether starting further processes on this machine would take longer than they save."""
        if len(self._sources) > FEW_CALLS:
            return False
        files = {file for source in self._sources for file in (source.files() or ([], ""))[0]}
        return sum(os.path.getsize(file) for file in files if os.path.isfile(file)) < FEW_BYTES

    def run(self, share: Callable[[Pass], None]) -> None:
        """Do it all. `share` must have `do_share` called for every job, wherever that runs."""
        folder, known = self._folder, self._options.known_repeats

        def first_pass() -> Mapping[str, np.ndarray]:
            share("fingerprint")
            self._merge("fingerprints.JOB.ark", fingerprints.FILE)
            return Fingerprints(folder / fingerprints.FILE)

        def second_pass(found: Survey) -> None:
            if self._finds_repeats:
                repeats.save_repeats(folder / repeats.FILE, found.repeats)
                log(f"Found recordings in {len(found.recorded)} calls; {len(found.copies)} calls have a copy")
            tables.write_tokens(folder / _RECORDED, {name: format_regions(x) for name, x in found.recorded.items()})
            tables.write_tokens(folder / COPIES, found.copies)
            if self._options.result == "turns":
                share("diarize")
                self._merge("JOB.rttm", "rttm")
                return
            share("analyse")
            self._merge("keys.JOB", KEYS)
            if self._options.result == "sides":
                join_parts(self._system, tables.read_tokens(folder / KEYS), found.copies, folder)

        if self._finds_repeats:
            earlier = repeats.load_repeats(Path(known)) if known else Repeats()
            in_two_passes(first_pass, second_pass, earlier, self._options.remember, self._options.independent)
        else:
            for name in repeats.FILE, fingerprints.FILE:
                ownership.remove(folder / name)
            second_pass(Survey(Repeats(), {}, {}))

    def do_share(self, work: Pass, job: int) -> None:
        """Do one job's share of a pass."""
        split = self._folder / "split"
        if work == "fingerprint":
            own = list(share_of(self._sources, job, self.jobs))
            self._fingerprint(own, split / f"fingerprints.{job}.ark")
            return
        sources = list_sources(self._data, replace(self._options.sources, recorded=str(self._folder / _RECORDED)))
        if work == "diarize":
            write_turns(self._system, self._driver, run_of(sources, job, self.jobs), split / f"{job}.rttm")
        else:
            own = list(share_of(sources, job, self.jobs))
            write_parts(self._system, self._driver, own, self._folder, split / f"keys.{job}")

    @cached_property
    def _driver(self) -> Driver:
        return Driver(self._system.diarizer.rate if self._options.result == "turns" else self._system.rate)

    def _fingerprint(self, sources: Sequence[Source], archive: Path) -> None:
        """Those of the last run are reused. A call that cannot be read is left for the second pass to report."""
        earlier = self._folder / fingerprints.FILE
        stored: Mapping[str, np.ndarray] = Fingerprints(earlier, by_key=True) if journal.exists(earlier) else {}
        with Progress("calls", len(sources)) as progress, tables.write_arrays(f"ark:{archive}") as out:
            for source in progress.over(sources):
                key = analysis_key(source, (self._driver.rate, source.hints.channel))
                peaks = stored[key] if key in stored else self._driver.fingerprint(source)
                if peaks is not None:
                    out.write(entry_name(key, source.name), peaks.astype(np.float32))

    def _merge(self, pattern: str, name: str) -> None:
        parts = (self._folder / "split" / pattern.replace("JOB", str(job + 1)) for job in range(self.jobs))
        concatenate(self._folder / name, *parts)


def run_of(sources: list[Source], job: int, num_jobs: int) -> list[Source]:
    """Return a job's share as a run of consecutive calls, so that the jobs' outputs can be joined in order."""
    if not 1 <= job <= num_jobs:
        raise InputError("--job must lie between 1 and --num-jobs")
    return sources[len(sources) * (job - 1) // num_jobs : len(sources) * job // num_jobs]


def write_turns(system: SystemDir, driver: Driver, sources: Sequence[Source], rttm: Place) -> None:
    """Diarize some calls. Speakers are named <call>-1, <call>-2, ..."""
    with Progress("recordings", len(sources)) as progress, open_text_output(rttm) as out:
        calls = progress.over(sources)
        for source, turns in driver.each(lambda own, audio: find_turns(system.diarizer, audio, own.hints), calls):
            if isinstance(turns, InputError):
                progress.skip(source.name, turns)
                continue
            if not turns:
                warn(f"{source.name}: no speech was found")
            out.write(format_rttm(source.name, (x._replace(speaker=f"{source.name}-{x.speaker}") for x in turns)))


def write_parts(system: SystemDir, driver: Driver, sources: Sequence[Source], folder: Path, keys: Path) -> None:
    """Analyse those of some calls that a sides directory lacks, and list them all in `keys`."""
    with Progress("calls", len(sources)) as progress:
        wanted, count = analyse_into_parts(system, driver, progress.over(sources), folder, progress.skip)
        tables.write_tokens(keys, wanted)
        log(f"Analysed {count} new calls")
