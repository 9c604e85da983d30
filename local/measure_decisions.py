#!/usr/bin/env python3
"""Print how right the answers of steps/verify.sh are, pooled over some runs, and plot whether its probabilities hold.

Each run is a list of trials marked target or nontarget, and then the step's output folder.

Example:
  local/measure_decisions.py --plot=calibration.png set1/trials exp/verify1 set2/trials exp/verify2
"""

import io
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import numpy as np

from twowire.cli import run
from twowire.errors import InputError
from twowire.io.kaldi.keys import read_answers
from twowire.io.places import open_output
from twowire.io.text import read_rows
from twowire.types import Array

BANDS = (0.02, 0.2, 0.5, 0.9, 1.0)


def read_run(trials: Path, folder: Path) -> list[tuple[bool, str, float]]:
    """Return each trial's truth, decision and probability. There is none if the enrolment is not `ok`."""
    answers = read_answers(trials)
    lines = zip(read_rows(folder / "decisions"), read_rows(folder / "probabilities"), strict=True)
    return [
        (answers[model, call], decision, np.nan if decision in ("ambiguous", "doubtful") else float(probability))
        for (_, (model, call, decision, *_)), (_, (*_, probability)) in lines
    ]


def draw(bands: Array) -> bytes:
    """Return a PNG, from each band's mean probability, share of targets and number of hits (B, 3)."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(4.4, 4.4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.fill_between([0, 100], [-10, 90], [10, 110], color="0.92", label="within ten points")
    axes.plot(*(100 * bands[:, :2].T), "o-", color="#0072b2", label="hits, with their number")
    for said, right, count in bands:
        axes.annotate(f"{count:.0f}", (100 * said, 100 * right), (-8, -14), textcoords="offset points", ha="center")
    axes.set(xlim=(0, 102), ylim=(0, 102), xlabel="Probability given (%)", ylabel="Hits that were right (%)")
    axes.legend(loc="upper left")
    figure.savefig(png := io.BytesIO(), format="png")
    return png.getvalue()


def main(*trials_and_folders: Path, plot: Annotated[str, "PNG file for the plot"] = "") -> None:
    if len(trials_and_folders) % 2:
        raise InputError("give a list of trials and an output folder for each run")
    runs = zip(trials_and_folders[::2], trials_and_folders[1::2], strict=True)
    is_target, decisions, probabilities = map(
        np.array, zip(*(x for each in runs for x in read_run(*each)), strict=True)
    )
    shares = {
        "yes right": is_target[decisions == "yes"],
        "found": decisions[is_target] == "yes",
        "found or unsure": np.isin(decisions[is_target], ["yes", "unsure"]),
        "strangers unsure": decisions[~is_target] == "unsure",
    }
    for name, each in shares.items():
        print(f"{name}: {100 * each.sum() / max(len(each), 1):.1f}% of {len(each)}")
    bands = []
    for low, high in pairwise(BANDS):
        if (own := (probabilities > low) & (probabilities <= high)).any():
            bands.append((probabilities[own].mean(), is_target[own].mean(), own.sum()))
            print("given {:.0%} to {:.0%}: {:.0%} on average, and {:.0%} right, of {}".format(low, high, *bands[-1]))
    if plot:
        with open_output(plot) as out:
            out.write(draw(np.array(bands)))


if __name__ == "__main__":
    run(main)
