#!/usr/bin/env python3
"""Delete from the cache of analyse-calls.py the vectors and clips of every file that the scripts do not list.

Example:
  prune-analyses.py exp/cache exp/work/*/analyses.scp
"""

from pathlib import Path

from twowire.cli import log, run
from twowire.reports.analyses import prune


def main(cache_dir: str, *analyses_scp: str) -> None:
    log(f"Deleted {prune(Path(cache_dir), map(Path, analyses_scp))} analyses")


if __name__ == "__main__":
    run(main)
