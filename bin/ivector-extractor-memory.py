#!/usr/bin/env python3
"""Print the memory that one job needs with an i-vector extractor, in the form that a launcher's --mem takes.

Example:
  run.py --mem "$(ivector-extractor-memory.py --training final.ie)" JOB=1:4 acc.JOB.log ...
"""

from typing import Annotated

from twowire.cli import run
from twowire.ivector.memory import extraction_bytes, training_bytes
from twowire.storage.total_variability import load_extractor


def main(extractor_in: str, *, training: Annotated[bool, "the job trains the extractor"] = False) -> None:
    estimate = training_bytes if training else extraction_bytes
    print(f"{1 + (estimate(*load_extractor(extractor_in).loadings.shape) >> 20)}M")


if __name__ == "__main__":
    run(main)
