"""Calls that a recorder saved as one file for each direction, such as `1234-in.wav` and `1234-out.wav`."""

import re
from pathlib import Path

_LEG = re.compile(r"[-_](in|out)$", re.IGNORECASE)


def is_leg(path: Path) -> bool:
    return bool(_LEG.search(path.stem))


def call_path(path: Path) -> Path:
    """Return what the legs of one call have in common: their path, without the direction and the ending."""
    return path.parent / (_LEG.sub("", path.stem) or path.stem)
