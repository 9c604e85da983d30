#!/usr/bin/env python3
"""Add up the accumulators of several runs of ivector-extractor-acc-from-stats.py. The last name is the output.

Example:
  ivector-extractor-sum-accs.py 0.1.acc 0.2.acc 0.acc
"""

from twowire.cli import log, run
from twowire.errors import InputError
from twowire.ivector.training import ExtractorAccumulator
from twowire.storage.accumulators import sum_accumulators


def main(*accs_in_then_accs_out: str) -> None:
    *accs_in, accs_out = accs_in_then_accs_out
    if not accs_in:
        raise InputError("name at least one accumulator to read, and then the one to write")
    sum_accumulators(accs_in, ExtractorAccumulator, accs_out)
    log(f"Summed {len(accs_in)} accumulators")


if __name__ == "__main__":
    run(main)
