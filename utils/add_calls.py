#!/usr/bin/env python3
"""The parts of steps/index_calls.sh that touch the catalogue.

`open` makes or checks the index, and prints its system's folder. `list` gives each file of <folder> a row. It and
`commit`, which stores <index>/batch/sides, leave the next files to analyse in <index>/batch/data. `end` sums up.

Example:
  add_calls.py list exp/index calls/
"""

import shutil
from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import run
from twowire.index import adding, files
from twowire.index.catalogue import Catalogue
from twowire.index.shards import Analysis
from twowire.io import tables
from twowire.io.folders import script_name
from twowire.io.sources import CHANNEL_HELP
from twowire.io.text import read_keyed_lines
from twowire.storage import repeats


def read_outcomes(catalogue: Catalogue, batch: Path) -> dict[str, Analysis | str]:
    sides, places = batch / "sides", {key: place for _, key, place in read_keyed_lines(batch / "data/wav.scp")}
    reasons = {key: reason for _, key, reason in read_keyed_lines(sides / "skipped", allow_bare=True)}
    outcomes: dict[str, Analysis | str] = {key: files.cause(reasons.get(key, ""), places[key]) for key in places}
    if (sides / "reco2side").stat().st_size:
        analysed = catalogue.system.read_sides(sides, with_turns=True)
        outcomes |= {key: analysed.call(key) for key in analysed.recordings}
    return outcomes


def main(
    action: Literal["open", "list", "commit", "end"],
    index: Path,
    folder: Path = Path(),
    *,
    system: Annotated[str, "system to make the index with, or where the index's own now is"] = "",
    metadata: Annotated[str, "CSV file with a `file` column"] = "",
    channel: Annotated[str, CHANNEL_HELP] = "auto",
    forgotten: Annotated[bool, "also add calls that were forgotten"] = False,
    only: Annotated[bool, "remove all other files from the index"] = False,
    batch_size: Annotated[int, "files to analyse between commits"] = 2000,
    max_skipped: Annotated[float, "largest share of the audio files that may be unusable"] = 0.5,
) -> None:
    catalogue, batch = Catalogue(index, system, create=action == "open"), index / "batch"
    if action == "open":
        print(catalogue.system.path.absolute())
        return
    with catalogue.writing():
        if action == "end":
            added = adding.end(catalogue)
            added.warn()
            added.require_enough(max_skipped)
            print(f"{added}. The index is {index}")
            return
        if action == "list":
            adding.begin(catalogue, folder, Path(metadata) if metadata else None, channel, forgotten, only)
        else:
            files.commit(
                catalogue, read_outcomes(catalogue, batch), repeats.load_repeats(batch / "sides" / repeats.FILE)
            )
            shutil.rmtree(batch)
        shutil.rmtree(batch / "data", ignore_errors=True)
        if paths := files.waiting(catalogue, channel, batch_size):
            places = {key: script_name(path, batch / "data") for key, path in paths.items()}
            tables.write_tokens(batch / "data/wav.scp", places)


if __name__ == "__main__":
    run(main)
