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
from twowire.cli.archive import Archive
from twowire.io.places import write_rows
from twowire.storage.links import link_subsets


def main(
    system_dir: str,
    collection: Path,
    links_out: str,
    *sides_dirs: Path,
    agents: Annotated[str, "enrolments of agents, whose voices are set apart from the callers'"] = "",
    listed: Annotated[str, "enrolments of people, to be named where a voice is theirs"] = "",
) -> None:
    archive = Archive(system_dir, sides_dirs)
    gender = archive.system.genders[0]
    staff, people = (archive.staff(folder).get(gender, {}) for folder in (agents, listed))
    model = archive.collections(collection, gender)[gender]
    write_rows(links_out, link_subsets(model, gender, archive.subsets(), staff, people))


if __name__ == "__main__":
    run(main)
