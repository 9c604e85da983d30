#!/usr/bin/env python3
"""Write `speaker speaker distance` for every two speaker models: the distance that the cohort tree is built on.

Each Gaussian finds its nearest in the other model by symmetric Kullback-Leibler divergence, and the weighted mean of
those divergences is the distance. <models> may be a tree.

Example:
  compute-gmm-distances.py exp/models - | sort -k3,3g | head
"""

from twowire.cli import Progress, run
from twowire.cohort_tree import distance
from twowire.io.places import open_text_output
from twowire.storage import cohort_tree

BLOCK = 64


def main(models: str, distances_out: str) -> None:
    stack, origin = cohort_tree.load_models([models])
    speakers = list(origin.fingerprints)
    with Progress("pairs") as progress, open_text_output(distances_out) as out:
        for start in range(0, len(speakers), BLOCK):
            for offset, row in enumerate(distance.between(stack[start : start + BLOCK], stack[start:])):
                first, *others = speakers[start + offset :]
                pairs = zip(others, row[offset + 1 :], strict=True)
                out.writelines(f"{first} {second} {value:.4f}\n" for second, value in pairs)
                progress.add(len(others))


if __name__ == "__main__":
    run(main)
