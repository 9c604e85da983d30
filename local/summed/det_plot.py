"""Figure 2 of the summed-channel paper: detection error trade-off curves on probit axes."""

import io
from collections.abc import Mapping

import numpy as np
import scipy

from twowire.evaluation.detection import DetCurve
from twowire.types import Array

TICKS = np.array([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 60])  # percent
# Colours that stay apart for colour-blind readers give the test condition, and dashes the enrolment.
COLOURS = {"short3": "#0072b2", "summed1": "#009e73", "summed2": "#d55e00"}
DASHES = {"3conv": ":", "3summed1": "--", "3summed2": "-"}


def draw_det(curves: Mapping[tuple[str, str], DetCurve]) -> bytes:
    """Return a PNG with a curve for each pair of an enrolment condition and a test condition."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 6.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    ticks, labels = _probit(TICKS / 100), [f"{tick:g}" for tick in TICKS]
    limits = (ticks[0], ticks[-1])
    axes.plot(limits, limits, color="0.75", linewidth=0.8)
    for (enrolment, test), (miss, false_alarm) in sorted(curves.items()):
        style = {"color": COLOURS[test], "linestyle": DASHES[enrolment], "label": f"{enrolment} – {test}"}
        axes.plot(_probit(false_alarm), _probit(miss), linewidth=1.3, **style)  # type: ignore[arg-type]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="False alarms (%)", ylabel="Misses (%)")
    axes.grid(color="0.92")
    if curves:
        axes.legend(title="enrolment – test", loc="upper right", fontsize="small")
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def _probit(rates: Array) -> Array:
    return scipy.special.ndtri(np.clip(rates, 1e-6, 1 - 1e-6))
