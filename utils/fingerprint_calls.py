#!/usr/bin/env python3
"""Write an archive of the calls' fingerprints, each under <key of its audio>:<name>, for find_repeats.py.

Those in <earlier>, an archive of the same kind, are copied. A call that cannot be read is left to the next stage.

Example:
  fingerprint_calls.py starter data/test exp/sides/fingerprints.ark exp/sides/split/fingerprints.1.ark
"""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from twowire.analysis import fingerprint_call
from twowire.cli import Progress, run
from twowire.cli.crashes import attempt, restart_after_crashes
from twowire.cli.parts import key_of_audio
from twowire.errors import InputError
from twowire.io import journal, tables
from twowire.io.sources import CHANNEL_HELP, SourceOptions, list_sources, share_of, source_reader
from twowire.system import System


def main(
    system_dir: str,
    data_dir: Path,
    earlier: Path,
    archive_out: Path,
    *,
    channel: Annotated[str, CHANNEL_HELP] = SourceOptions.channel,
    job: Annotated[int, "which share of the calls to take, from 1"] = 1,
    num_jobs: Annotated[int, "number of shares"] = 1,
) -> None:
    restart_after_crashes()
    rate = System(system_dir).rate
    sources = list(share_of(list_sources(data_dir, SourceOptions(channel=channel)), job, num_jobs))
    stored = tables.lookup_matrices(f"ark:{earlier}") if journal.exists(earlier) else {}
    entries, read = {entry.partition(":")[0]: entry for entry in stored}, source_reader(rate)
    with Progress("calls", len(sources)) as progress, tables.write_arrays(f"ark:{archive_out}") as out:
        for source in progress.over(sources):
            key, peaks = key_of_audio(source, (rate, source.hints.channel)), None
            with suppress(InputError), attempt(source.name):
                peaks = stored[entries[key]] if key in entries else fingerprint_call(read(source).samples, rate)
            if peaks is not None:
                out.write(f"{key}:{source.name}", peaks.astype("float32"))


if __name__ == "__main__":
    run(main)
