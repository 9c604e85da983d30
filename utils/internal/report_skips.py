#!/usr/bin/env python3
"""List what a step skipped, show its warnings, and fail if it skipped too much. utils/step.sh calls this.

Example:
  report_skips.py --items=data/train/wav.scp exp/feats/log/journal.x1 exp/feats/skipped
"""

import os
import sys
from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.io import journal
from twowire.io.log import too_many
from twowire.io.places import write_text
from twowire.io.text import read_lines

SHOWN = 10


def main(
    journal_dir: str,
    skipped_out: str,
    *,
    step: Annotated[str, "Name of the step, for messages"] = "step",
    items: Annotated[str, "List with a line for each item that the step was given"] = "",
    max_skipped: Annotated[float, "Largest share of them that may be skipped; one alone always may"] = 0.1,
    keep_earlier: Annotated[bool, "Add to the existing list, because stages were left out"] = False,
    outer_journal: Annotated[str, "Journal of the step that called this one, which then shows the warnings"] = "",
) -> None:
    reasons: dict[str, str] = {}
    if keep_earlier and os.path.exists(skipped_out):
        reasons = dict(line.partition("\t")[::2] for _, line in read_lines(Path(skipped_out)))
    own: dict[str, str] = {}  # an inner step has already judged its own share
    warnings: dict[str, None] = {}
    entries = list(journal.entries(Path(journal_dir)))
    for event, subject, detail in entries:
        if event in ("skipped", "inherited"):
            reasons.setdefault(subject, detail)
        if event == "skipped":
            own.setdefault(subject, detail)
        if event == "warned":
            warnings[subject] = None
    write_text(Path(skipped_out), "".join(f"{key}\t{reason}\n" for key, reason in reasons.items()))

    os.environ["TWOWIRE_JOURNAL"] = outer_journal
    for event, subject, detail in entries:
        journal.record("inherited" if event == "skipped" else event, subject, detail)
    total = sum(1 for _ in read_lines(Path(items))) if items and own else 0
    if total and max_skipped <= 1 and too_many(len(own), total, max_skipped):  # above 1, the calling step judges
        key, reason = next(iter(own.items()))
        limit = f", more than --max-skipped {max_skipped:g} allows" if len(own) < total else ""
        sys.exit(f"ERROR ({step}) skipped {len(own)} of {total}{limit}; see {skipped_out}. First, {key}: {reason}")
    if not outer_journal:
        show(step, list(warnings), f"in {Path(skipped_out).parent}")
        show(step, [f"Skipped {key}: {reason}" for key, reason in reasons.items()], f"in {skipped_out}")


def show(step: str, messages: list[str], where: str) -> None:
    more = [f"... and {len(messages) - SHOWN} more {where}"] if len(messages) > SHOWN else []
    for message in messages[:SHOWN] + more:
        print(f"WARNING ({step}) {message}", file=sys.stderr)


if __name__ == "__main__":
    run(main)
