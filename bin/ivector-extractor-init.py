#!/usr/bin/env python3
"""Start an i-vector extractor from a diagonal UBM, with small random loadings.

Example:
  ivector-extractor-init.py --ivector-dim=200 final.ubm 0.ie
"""

from typing import Annotated

from twowire.cli import log, run
from twowire.ivector.training import initialise
from twowire.seeding import rng_for
from twowire.storage.gmm import read_gmm
from twowire.storage.total_variability import save_extractor


def main(
    ubm_in: str,
    extractor_out: str,
    *,
    ivector_dim: Annotated[int, "dimension of the i-vectors"] = 400,
    seed: Annotated[int, "random seed"] = 0,
) -> None:
    ubm = read_gmm(ubm_in)
    save_extractor(extractor_out, initialise(ubm, ivector_dim, rng_for(seed, "extractor")))
    log(f"Initialised {ivector_dim} factors over {ubm.num_gauss} Gaussians")


if __name__ == "__main__":
    run(main)
