"""Detection error trade-off curves, on probit axes."""

from collections.abc import Mapping

import numpy as np
import scipy

from twowire.evaluation.detection import DetCurve, equal_error_rate
from twowire.reports.pictures import COLOURS, encode_figure
from twowire.types import Array

FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "eps")
TICKS = np.array([0.01, 0.03, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 60])  # percent
DASHES = ("-", "--", ":", "-.")


def draw_det(curves: Mapping[tuple[str, str], DetCurve], file_format: str = "png") -> bytes:
    """Draw curves that have two names each. The first name chooses the colour, and the second the dashes."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 6.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    shown = TICKS if any(0 < equal_error_rate(curve) < 0.01 for curve in curves.values()) else TICKS[2:]
    ticks, labels = _probit(shown / 100), [f"{tick:g}" for tick in shown]
    limits = (ticks[0], ticks[-1])
    firsts, seconds = (list(dict.fromkeys(names[n] for names in curves)) for n in (0, 1))
    for (first, second), (miss, false_alarm) in curves.items():
        colour, dashes = COLOURS[firsts.index(first) % len(COLOURS)], DASHES[seconds.index(second) % len(DASHES)]
        axes.plot(_probit(false_alarm), _probit(miss), dashes, color=colour, linewidth=1.3)
    if curves:
        legend = axes.legend(axes.lines, [", ".join(filter(None, names)) for names in curves], loc="upper right")
        for entry in legend.get_texts():
            entry.set(parse_math=False, size="small")
    axes.plot(limits, limits, color="0.75", linewidth=0.8)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="False alarms (%)", ylabel="Misses (%)")
    axes.grid(color="0.92")
    return encode_figure(figure, file_format)


def _probit(rates: Array) -> Array:
    return scipy.special.ndtri(np.clip(rates, 1e-6, 1 - 1e-6))
