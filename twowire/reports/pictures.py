"""What all pictures share."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#000000", "#c9bd00")


def encode_figure(figure: "Figure", file_format: str) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, bbox_inches="tight")
    return picture.getvalue()
