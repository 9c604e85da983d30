#!/usr/bin/env python3
"""Shrink an i-vector extractor to a quarter, for shipping: one byte for each loading.

Every tool reads the result. Its i-vectors differ from the original's by about one part in a hundred.

Example:
  ivector-extractor-compact.py final.ie small.ie
"""

from twowire.cli import log, run
from twowire.storage.total_variability import load_extractor, save_extractor


def main(extractor_in: str, extractor_out: str) -> None:
    model = load_extractor(extractor_in)
    save_extractor(extractor_out, model, compact=True)
    log(f"Compacted {model.loadings.size} loadings")


if __name__ == "__main__":
    run(main)
