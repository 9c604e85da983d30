#!/usr/bin/env python3
"""Add up the accumulators of several runs of gmm-global-acc-stats.py.

Example:
  gmm-global-sum-accs.py 0.acc 0.1.acc 0.2.acc
"""

from twowire.cli import log, run
from twowire.gmm.training import GmmAccumulator
from twowire.storage.accumulators import sum_accumulators


def main(accs_out: str, *accs_in: str) -> None:
    sum_accumulators(accs_in, GmmAccumulator, accs_out)
    log(f"Summed {len(accs_in)} accumulators")


if __name__ == "__main__":
    run(main)
