"""How often hits are right, against the probability that they were given."""

from collections.abc import Sequence

import numpy as np

from twowire.evaluation.intervals import Interval
from twowire.reports.pictures import COLOURS, encode_figure


def draw_calibration(given: Sequence[float], right: Sequence[Interval]) -> bytes:
    """Return a PNG, given the mean probability in each of some bands, and the share that is right there."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 6.4), dpi=130, layout="constrained")
    axes, (shares, lows, highs) = figure.subplots(), 100 * np.reshape(right, (-1, 3)).T
    axes.plot([0, 100], [0, 100], color="0.75", linewidth=0.8)
    axes.errorbar(100 * np.array(given), shares, [shares - lows, highs - shares], fmt="o", color=COLOURS[0], capsize=4)
    axes.set(xlim=(-2, 102), ylim=(-2, 102), aspect="equal", xlabel="Probability given (%)", ylabel="Right (%)")
    axes.grid(color="0.92")
    return encode_figure(figure, "png")
