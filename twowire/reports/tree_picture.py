"""A picture of a cohort tree."""

from collections.abc import Mapping

import numpy as np

from twowire.cohort_tree.tree import CohortTree, parents_of
from twowire.reports.pictures import COLOURS, encode_figure
from twowire.types import Array

MARKERS = "os^Dv"  # for when the colours run out
MIXED = "#b4bac2"
MAX_NAMES = 300  # more would overlap


def draw_tree(tree: CohortTree, labels: Mapping[str, str], file_format: str = "png") -> bytes:
    """Draw the root at the centre and the speakers around it. A branch takes the label that most of its leaves have."""
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure

    count = len(tree.speakers)
    names, kinds = np.unique([labels.get(speaker, "unlabelled") for speaker in tree.speakers], return_inverse=True)
    angles = np.empty(count)
    angles[np.lexsort(tree.ancestors.T)] = 2 * np.pi * np.arange(count) / count

    figure = Figure(figsize=(10, 10.6), dpi=130, layout="constrained")
    axes = figure.subplots()
    for level in range(tree.depth):
        votes = np.zeros((len(tree.nodes[level]), len(names)))
        np.add.at(votes, (tree.ancestors[:, level], kinds), 1)
        colours = [COLOURS[own.argmax() % len(COLOURS)] if 2 * own.max() > own.sum() else MIXED for own in votes]
        axes.add_collection(LineCollection(_edges(tree, level, angles), colors=colours, linewidths=0.9 + 0.2 * level))
    for kind in range(len(names)):
        marker, colour = MARKERS[kind // len(COLOURS) % len(MARKERS)], COLOURS[kind % len(COLOURS)]
        x, y = _on_circle(angles[kinds == kind], 1).T
        axes.scatter(x, y, s=min(40, 6000 / count), color=colour, marker=marker)
    for speaker, angle in zip(tree.speakers, angles, strict=True) if count <= MAX_NAMES else ():
        x, y = _on_circle(angle, 1.025)
        left = bool(x < 0)
        text = axes.text(x, y, speaker, parse_math=False, size=min(10, 1400 / count))
        text.set(rotation=np.degrees(angle) + 180 * left, rotation_mode="anchor", va="center")
        text.set_horizontalalignment("right" if left else "left")
    axes.set(xlim=(-1.12, 1.12), ylim=(-1.12, 1.12), aspect="equal")
    axes.set_axis_off()
    if labels and len(names) <= len(COLOURS) * len(MARKERS):
        legend = figure.legend(
            axes.collections[tree.depth :], names, loc="outside lower center", ncols=4, frameon=False
        )
        for entry in legend.get_texts():
            entry.set_parse_math(False)
    return encode_figure(figure, file_format)


def _edges(tree: CohortTree, level: int, leaf_angles: Array) -> list[Array]:
    """Return the line from each node of a level inwards, and then round to its parent."""
    own, above = (np.bincount(nodes, leaf_angles) / np.bincount(nodes) for nodes in tree.ancestors.T[level : level + 2])
    outer, inner = 1 - level / tree.depth, 1 - (level + 1) / tree.depth
    return [
        np.vstack([_on_circle(start, outer), _on_circle(np.linspace(start, end, 24), inner)])
        for start, end in zip(own, above[parents_of(tree.ancestors, level)], strict=True)
    ]


def _on_circle(angles: Array | float, radius: float) -> Array:
    return radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
