#!/usr/bin/env python3
"""Say whether two recordings share a voice. steps/compare.sh calls this, and explains the options.

Example:
  compare.py call1.wav call2.wav
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.evaluation.detection import CostOptions
from twowire.index.catalogue import Catalogue
from twowire.index.comparing import compare
from twowire.io.kaldi.sources import CHANNEL_HELP
from twowire.storage.provided import choose_default
from twowire.system import System


def main(
    first: Path,
    second: Path,
    *,
    index: Annotated[str, "an index of calls from the same source"] = "",
    system: Annotated[str, "by default the index's, or else neural if it is available"] = "",
    channel: Annotated[str, CHANNEL_HELP] = "auto",
    costs: CostOptions = CostOptions(),
) -> None:
    catalogue = Catalogue(Path(index), system) if index else None
    found = compare(
        catalogue.system if catalogue else System(system or choose_default().name),
        first,
        second,
        costs.given(),
        catalogue,
        channel,
    )
    print(f"decision: {found.decision}\nscore: {found.score:.2f}\nprobability: {found.probability:.3f}")
    if found.decision != "no":
        print(f"first_start_times: {found.first_start_times}\nsecond_start_times: {found.second_start_times}")
    if found.note:
        print(f"note: {found.note}")


if __name__ == "__main__":
    run(main)
