#!/usr/bin/env python3
"""Copy a table of matrices, to change its form.

Example:
  copy-feats.py scp:feats.scp ark,t:-
"""

from typing import Annotated

from twowire.cli import Progress, run
from twowire.io import tables


def main(
    feats_rspecifier: str,
    feats_wspecifier: str,
    *,
    compress: Annotated[bool, "Write Kaldi's lossy form, of about a byte a value"] = False,
) -> None:
    with Progress("matrices") as progress, tables.write_arrays(feats_wspecifier, compress) as out:
        for key, matrix in progress.over(tables.read_matrices(feats_rspecifier)):
            out.write(key, matrix)


if __name__ == "__main__":
    run(main)
