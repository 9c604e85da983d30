"""From a data directory to a sides directory, in stages that reuse finished work.

steps/extract_sides.sh runs the stages as parallel jobs. `extract` runs the same stages as one job, for Python.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

import twowire
from twowire.analysis.crashes import restart_after_crashes
from twowire.analysis.driver import Driver
from twowire.diarization.repeats import Repeats, Survey, survey
from twowire.errors import InputError
from twowire.io import journal
from twowire.io.audio import headerless
from twowire.io.kaldi import tables
from twowire.io.kaldi.sources import Source, SourceOptions, format_regions, list_sources
from twowire.io.places import write_text
from twowire.jobs.parts import analyse_into_parts, join_parts, key_of_audio
from twowire.storage import fingerprints, repeats
from twowire.storage.fingerprints import Fingerprints, entry_name
from twowire.system import System


def write_fingerprints(rate: int, sources: Iterable[Source], earlier: Path, archive: Path) -> None:
    """Fingerprint the calls, reusing those in the `earlier` archive.

    A call that cannot be read is left for the analysis to report.
    """
    stored: Mapping[str, np.ndarray] = Fingerprints(earlier, by_key=True) if journal.exists(earlier) else {}
    driver = Driver(rate)
    with tables.write_arrays(f"ark:{archive}") as out:
        for source in sources:
            key = key_of_audio(source, (rate, source.hints.channel))
            peaks = stored[key] if key in stored else next(driver.fingerprint([source]))[1]
            if not isinstance(peaks, InputError):
                out.write(entry_name(key, source.name), peaks.astype(np.float32))


def find_repeats(archive: Path, known: str, remember: bool, repeats_out: Path, recorded_out: Path) -> Survey:
    """Compare an archive's fingerprints with each other, and with the recordings in the file `known`, if any."""
    found = survey(Fingerprints(archive), repeats.load_repeats(Path(known)) if known else Repeats(), remember)
    repeats.save_repeats(repeats_out, found.repeats)
    tables.write_tokens(recorded_out, {name: format_regions(own) for name, own in found.recorded.items()})
    return found


def extract(system: System, data: Path, folder: Path, options: SourceOptions, known: str, raw_format: str) -> None:
    """Do what steps/extract_sides.sh does with --remember true.

    It is done in another process, so that a call which crashes it, or takes all the memory, is skipped and no more.
    """
    folder.mkdir(0o700, exist_ok=True)
    arguments = system.path, system.id, data, folder, options.channel, options.summed, known
    with tempfile.TemporaryDirectory(dir=folder) as journal_dir:
        paths = str(Path(twowire.__file__).parents[1]), *filter(None, [os.environ.get("PYTHONPATH")])
        own = {"PYTHONPATH": os.pathsep.join(paths), "TWOWIRE_JOURNAL": journal_dir, headerless.VARIABLE: raw_format}
        own["OPENBLAS_NUM_THREADS"] = os.environ.get("OMP_NUM_THREADS") or "1"  # see threads.one_blas_thread
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, *map(str, arguments)]
        # It inherits our locks, which then last as long as it does.
        with subprocess.Popen(
            command, env=os.environ | own, stderr=subprocess.PIPE, close_fds=False, umask=0o77
        ) as job:
            try:
                said = job.communicate()[1].decode(errors="replace").strip()
            finally:
                job.terminate()
    if job.returncode:
        raise InputError(said.rpartition("\n")[2] or f"the analysis ended with status {job.returncode}")


def _run_stages(system: System, data: Path, folder: Path, options: SourceOptions, known: str) -> None:
    copies = {}
    if options.summed:
        archive, recorded = folder / fingerprints.FILE, folder / "split/recorded"
        write_fingerprints(system.rate, list_sources(data, options), archive, archive)
        copies = find_repeats(archive, known, True, folder / repeats.FILE, recorded).copies
        options = replace(options, recorded=str(recorded))
    skipped: dict[str, InputError] = {}
    wanted, _ = analyse_into_parts(system, list_sources(data, options), folder, skipped.__setitem__)
    join_parts(system, wanted, copies, folder)
    write_text(folder / "skipped", "".join(_lines(skipped)))


def _lines(skipped: Mapping[str, InputError]) -> Iterator[str]:
    return (f"{name}\t{' '.join(str(error).split())}\n" for name, error in skipped.items())


def _main(name: str, label: str, data: str, folder: str, channel: str, summed: str, known: str) -> None:
    try:
        restart_after_crashes()
        system = System(name)
        system.adapt_to(label)
        _run_stages(system, Path(data), Path(folder), SourceOptions(summed == "True", channel=channel), known)
    except (InputError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
