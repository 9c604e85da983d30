#!/usr/bin/env python3
"""Group the sides that share a voice, in some sides directories, with no enrolment.

<links-out> gets a line of `call side voice score` for each side whose voice is in more than one call. Voices are
numbered. The score is the log-likelihood ratio at which the side was first linked.

Example:
  link-sides.py starter exp/collection exp/links.txt exp/sides_2025 exp/sides_2026
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.cli.archive import Archive
from twowire.io.places import open_text_output
from twowire.storage.enrollments import load_enrollments
from twowire.storage.links import link_subsets


def main(
    system_dir: str,
    collection: Path,
    links_out: str,
    *sides_dirs: Path,
    ignored: Annotated[str, "enrolments of people, such as agents, whose voices are left out"] = "",
) -> None:
    archive = Archive(system_dir, sides_dirs)
    agents = load_enrollments(Path(ignored), archive.system.id).values() if ignored else ()
    models = archive.collections(collection, *archive.system.genders)
    links = link_subsets(models, archive.subsets(), [(gender, own.target) for gender, own in agents])
    with open_text_output(links_out) as out:
        out.writelines(f"{call} {side} {voice} {score:.4f}\n" for call, side, voice, score in links)


if __name__ == "__main__":
    run(main)
