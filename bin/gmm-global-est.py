#!/usr/bin/env python3
"""Re-estimate a diagonal GMM from the accumulator of gmm-global-acc-stats.py.

Example:
  gmm-global-est.py 0.ubm 0.acc 1.ubm
"""

from typing import Annotated

from twowire.cli import log, run
from twowire.gmm.training import MIN_COUNT, VARIANCE_FLOOR, GmmAccumulator, estimate, split
from twowire.seeding import rng_for
from twowire.storage.accumulators import load_accumulator
from twowire.storage.gmm import read_gmm, write_gmm


def main(
    model_in: str,
    accs_in: str,
    model_out: str,
    *,
    min_gaussian_occupancy: Annotated[float, "frames under which a Gaussian keeps its mean and variance"] = MIN_COUNT,
    variance_floor: Annotated[float, "least variance, as a share of the data's"] = VARIANCE_FLOOR,
    mix_up: Annotated[int, "afterwards, split the heaviest Gaussians until there are this many"] = 0,
    binary: Annotated[bool, "write the model in binary"] = True,
) -> None:
    gmm = read_gmm(model_in)
    total = load_accumulator(accs_in, GmmAccumulator, gmm)
    updated = estimate(gmm, total, variance_floor, min_gaussian_occupancy)
    write_gmm(model_out, split(updated, mix_up, rng_for(0, "split")), binary)
    log(f"Log-likelihood before the update: {total.log_likelihood / total.num_frames:.4f} a frame")
    log(f"Updated {(total.counts >= min_gaussian_occupancy).sum()} of {gmm.num_gauss} Gaussians")


if __name__ == "__main__":
    run(main)
