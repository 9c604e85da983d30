#!/usr/bin/env bash
# Look for everyone on an index's list in its calls. <out>/matches.csv has a row for each person and file, and
# <out>/report.html lets you check and mark them by ear.
#
# Usage: steps/search_index.sh [options] <index> <out>
# Examples:
#   steps/search_index.sh --new true exp/index exp/results
#   steps/search_index.sh --from 2026-12-01 --to 2026-12-31 exp/index exp/december
. "$(dirname "$0")/../utils/internal/analyst.sh"
