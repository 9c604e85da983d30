#!/usr/bin/env python3
"""Write matches.csv and report.html for an index. steps/search_index.sh calls this, and explains the options.

Example:
  search_index.py exp/index exp/results steps/search_sides.sh
"""

from pathlib import Path
from typing import Annotated

from twowire.cli import run
from twowire.evaluation.detection import CostOptions
from twowire.index import results
from twowire.index.catalogue import Catalogue
from twowire.index.dates import parse_moment
from twowire.index.questions import ByStep
from twowire.index.search import MAX_ROWS, Search
from twowire.reports.search_report import AUDIO_HOURS


def main(
    index: Path,
    out: Path,
    *step: str,
    since: Annotated[str, "only the calls added on or after this date"] = "",
    costs: CostOptions = CostOptions(),
    max_rows: Annotated[int, "rows beyond which those of `no` are left out; 0 keeps all"] = MAX_ROWS,
    audio_hours: Annotated[float, "hours of calls to copy beside the report"] = AUDIO_HOURS,
) -> None:
    catalogue = Catalogue(index)
    with catalogue.reading():
        search = Search(ByStep(catalogue, out / "log/tables", step), costs.given(), parse_moment(since), max_rows)
        headline = results.write_search(out, search, audio_hours)
    print(f"{headline}. Wrote {out / results.MATCHES} and {out / 'report.html'}")


if __name__ == "__main__":
    run(main)
