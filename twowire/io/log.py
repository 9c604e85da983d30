"""Messages to the user, and the count of items left out."""

import logging
import os

from twowire.io import journal

logger = logging.getLogger("twowire")
log = logger.info

_skipped = 0


def start_logging(program: str) -> None:
    """Log to standard error. A tool that a step calls outside any job sends its LOG lines to the step's log instead."""
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if step_log := os.environ.get("TWOWIRE_LOG"):
        handlers[0].setLevel(logging.WARNING)
        handlers.append(logging.FileHandler(step_log, encoding="utf-8", errors="backslashreplace", delay=True))
    logging.addLevelName(logging.INFO, "LOG")
    logging.basicConfig(format=f"%(levelname)s ({program}) %(message)s", handlers=handlers, force=True)
    logger.setLevel(logging.INFO)


def warn(message: str) -> None:
    """Tell the user. A step repeats these on the terminal, also when it reuses the work that gave them."""
    logger.warning(message)
    journal.record("warned", message)


def skip(key: str, reason: object) -> None:
    """Report that one item is left out. A step gathers these into its `skipped` file."""
    global _skipped
    _skipped += 1
    cause = " ".join(str(reason).split())
    logger.warning(f"Skipped {key}: {cause}")
    journal.record("skipped", key, cause)


def too_many(skipped: int, total: int, max_share: float) -> bool:
    """One bad item alone never fails a step, unless it is the only item."""
    return skipped > max(min(max(1, max_share * total), total - 1), 0)


def num_skipped() -> int:
    return _skipped
