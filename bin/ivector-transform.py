#!/usr/bin/env python3
"""Multiply vectors by a matrix, such as an LDA transform.

If the matrix has an extra column, that column is added as an offset.

Example:
  ivector-transform.py transform.mat scp:ivector.scp ark:transformed.ark
"""

import numpy as np

from twowire.cli import Progress, run
from twowire.errors import InputError
from twowire.io.kaldi import tables
from twowire.storage.plda import read_array


def main(matrix_in: str, ivector_rspecifier: str, ivector_wspecifier: str) -> None:
    matrix = read_array(matrix_in, ndim=2)
    columns = matrix.shape[1]
    with Progress("vectors") as progress, tables.write_arrays(ivector_wspecifier) as out:
        for key, vector in progress.over(tables.read_vectors(ivector_rspecifier)):
            if len(vector) not in (columns, columns - 1):
                raise InputError(f"key {key}: {len(vector)} dimensions do not fit the {columns} columns of {matrix_in}")
            out.write(key, (matrix @ np.append(vector, 1)[:columns]).astype(np.float32))


if __name__ == "__main__":
    run(main)
