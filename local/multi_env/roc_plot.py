"""Figure 1 of the multi-environment paper."""

from collections.abc import Sequence

import numpy as np

from local.multi_env import results
from twowire.reports.pictures import COLOURS, encode_figure


def draw_roc(draws: Sequence[results.Draw], systems: Sequence[str]) -> bytes:
    """Draw each system's curve for the first tree, solid, and for the grown tree, dotted, as the paper does."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 6.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    rates = np.linspace(0, 0.5, 201)
    axes.plot([0, 50], [0, 50], color="0.8", linewidth=0.8)
    for system, colour in zip(systems, COLOURS, strict=False):
        for tree, dashes in zip(results.TREES, "-:", strict=True):
            label = results.name_of(system)
            if not system.startswith("none"):
                label += f": {len(draws[0].microphones[tree])} speakers"
            elif tree != results.TREES[0]:
                continue  # it does not use the tree
            misses = results.mean_roc(draws, tree, system, rates)
            axes.plot(100 * rates, 100 * misses, dashes, color=colour, label=label, linewidth=1.8)
    axes.set(xlim=(0, 50), ylim=(0, 70), xlabel="False acceptances (%)", ylabel="False rejections (%)")
    axes.grid(color="0.92")
    axes.legend(fontsize="small", loc="upper right")
    return encode_figure(figure, "png")
