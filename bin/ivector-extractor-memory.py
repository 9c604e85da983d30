#!/usr/bin/env python3
"""Print the memory that one job needs with an i-vector extractor, in the form that a launcher's --mem takes.

Example:
  run.py --mem "$(ivector-extractor-memory.py --training final.ie)" JOB=1:4 acc.JOB.log ...
"""

import os
from typing import Annotated

from twowire.cli import run
from twowire.ivector.memory import extraction_bytes, training_bytes
from twowire.storage.kaldi_extractor import is_kaldi_extractor, read_kaldi_variability
from twowire.storage.total_variability import load_extractor


def main(extractor_in: str, *, training: Annotated[bool, "the job trains the extractor"] = False) -> None:
    estimate = training_bytes if training else extraction_bytes
    is_kaldi = os.path.isfile(extractor_in) and is_kaldi_extractor(extractor_in)
    model = read_kaldi_variability(extractor_in).whitened if is_kaldi else load_extractor(extractor_in)
    print(f"{1 + (estimate(*model.loadings.shape) >> 20)}M")


if __name__ == "__main__":
    run(main)
