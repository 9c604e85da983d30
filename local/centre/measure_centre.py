#!/usr/bin/env python3
"""Print how well searching, linking, accounts and live checks work, pooled over some simulated call centres.

Each centre is a folder as simulate-centre.py writes it. Its index is made below <work-dir>, or reused.

Example:
  local/centre/measure_centre.py --system=starter exp/centres data/centre1 data/centre2 data/centre3
"""

from pathlib import Path
from typing import Annotated

from local.centre.figures import Figures
from local.centre.questions import Centre
from twowire.cli import run


def main(
    work_dir: Path,
    *centres: Path,
    system: Annotated[str, "neural, starter or a system's folder"] = "starter",
    live: Annotated[bool, "also play the later calls as live streams"] = True,
) -> None:
    figures = Figures()
    for folder in centres:
        centre = Centre(folder, work_dir / folder.name, system, figures)
        others = [centre.search, centre.labels, centre.link, centre.diarization, *[centre.live] * live]
        for question in centre.accounts, *([] if centre.is_awkward else others):
            question()
    print(figures.as_table())


if __name__ == "__main__":
    run(main)
