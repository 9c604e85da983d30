#!/usr/bin/env python3
"""The parts of steps/index_calls.sh, repair_index.sh and change_system.sh that touch the catalogue.

`open` makes or checks the index, and `copy` makes it from the index <source>; both print its system's folder. `list`
gives each file of the folder <source> a row, `repair` drops what is damaged, and `commit` stores <index>/batch/sides.
`list`, `repair`, `commit` and `next` all write the next files to analyse into <index>/batch/data. `end` sums up.

Example:
  add_calls.py list exp/index calls/
"""

from pathlib import Path
from typing import Annotated, Literal

from twowire.cli import run
from twowire.index import adding, analysing, listing, rebuilding
from twowire.index.catalogue import Catalogue
from twowire.index.metadata import Sheet
from twowire.io.kaldi.sources import CHANNEL_HELP


def main(
    action: Literal["open", "copy", "list", "repair", "next", "commit", "end"],
    index: Path,
    source: Path = Path(),
    *,
    system: Annotated[str, "system to make the index with, or where the index's own now is"] = "",
    create: Annotated[bool, "make the index if it is not there"] = False,
    metadata: Annotated[str, "CSV file with a row for each call"] = "",
    file_column: Annotated[str, "its column of file names"] = "",
    date_column: Annotated[str, "its column of dates"] = "",
    agent_column: Annotated[str, "its column of agents"] = "",
    account_column: Annotated[str, "its column of accounts"] = "",
    agent_channel: Annotated[str, "the channel that is always an agent's: auto, none or a number"] = "",
    channel: Annotated[str, CHANNEL_HELP] = "auto",
    forgotten: Annotated[bool, "also add calls that were forgotten"] = False,
    only: Annotated[bool, "remove all other files from the index"] = False,
    batch_size: Annotated[int, "files to analyse between commits"] = analysing.BATCH_SIZE,
    max_skipped: Annotated[float, "largest share of the audio files that may be unusable"] = 0.5,
) -> None:
    if action == "copy":
        catalogue = rebuilding.begin_move(Catalogue(source), index, system)
    else:
        catalogue = Catalogue(index, system, create)
    if action in ("open", "copy"):
        print(catalogue.system.path.absolute())
        return
    with catalogue.writing():
        if action == "end":
            added = adding.end(catalogue)
            added.warn()
            added.require_enough(max_skipped)
            print(f"{added}. The index is {index}")
            if agents := listing.describe_agents(catalogue):
                print(f"Agents, who are left out of results: {agents}")
            return
        if action == "list":
            sheet = Sheet(Path(metadata), file_column, date_column, agent_column, account_column) if metadata else None
            adding.begin(catalogue, source, sheet, channel, forgotten, only, agent_channel)
        elif action == "repair":
            rebuilding.begin_repair(catalogue)
        elif action == "commit":
            analysing.take_back(catalogue, analysing.handed_over(catalogue, batch_size))
        analysing.hand_over(catalogue, analysing.next_batch(catalogue, batch_size))


if __name__ == "__main__":
    run(main)
