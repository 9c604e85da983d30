#!/usr/bin/env python3
"""Group the sides that share a voice, in some sides directories, with no enrolment.

<links-out> gets a line of `call side voice score kind agent person` for each side whose voice is in more than one call.
Voices are numbered. The score is the log-likelihood ratio at which the side was first linked. The kind is caller or
agent. If the voice is that of a known agent or a listed person, the last two fields name them; otherwise they are `-`.

Example:
  link-sides.py starter exp/collection exp/links.txt exp/sides_2025 exp/sides_2026
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.cli.archive import SidesDirs
from twowire.io.places import write_rows


def main(
    system_dir: str,
    collection: Path,
    links_out: str,
    *sides_dirs: Path,
    agents: Annotated[str, "enrolments of agents, whose voices are set apart from the callers'"] = "",
    listed: Annotated[str, "enrolments of people, to be named where a voice is theirs"] = "",
) -> None:
    calls = SidesDirs(system_dir, sides_dirs)
    gender = calls.system.genders[0]  # nobody's is known
    voices = calls.archive(collection, agents, gender).link(calls.batches(gender), calls.staff(listed, gender))
    sides = calls.side_names()
    rows = (
        (calls.names[call], sides[call][place], number, round(score, 4), kind, voice.agent or "-", voice.person or "-")
        for number, voice in enumerate(voices, 1)
        for kind in ["agent" if voice.is_agent else "caller"]
        for call, place, score in zip(voice.calls, voice.places, voice.scores.tolist(), strict=True)
    )
    write_rows(links_out, rows)


if __name__ == "__main__":
    run(main)
