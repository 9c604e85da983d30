#!/usr/bin/env python3
"""Re-estimate an i-vector extractor from its accumulator, by maximum likelihood and then minimum divergence.

Example:
  ivector-extractor-est.py 0.ie 0.acc 1.ie
"""

from twowire.cli import log, run, warn
from twowire.ivector.training import ExtractorAccumulator, estimate
from twowire.storage.accumulators import load_accumulator
from twowire.storage.total_variability import load_extractor, save_extractor


def main(extractor_in: str, accs_in: str, extractor_out: str) -> None:
    model = load_extractor(extractor_in)
    total = load_accumulator(accs_in, ExtractorAccumulator, model)
    save_extractor(extractor_out, estimate(model, total))
    if total.num_recordings <= model.rank:
        warn(f"{total.num_recordings} utterances can train at most {total.num_recordings - 1} of {model.rank} factors")
    log(f"Log-likelihood before the update: {total.log_likelihood / total.num_frames:.4f} a frame")
    log(f"Updated {model.rank} factors from {total.num_recordings} utterances")


if __name__ == "__main__":
    run(main)
