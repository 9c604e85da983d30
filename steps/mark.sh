#!/usr/bin/env bash
# Keep an analyst's verdicts in an index. Later searches, links and account checks respect them, and learn from them.
# <marks.csv> is what a report saves. Later downloads beside it, such as "marks-results (1).csv", are read too, and the
# latest mark wins. You may also add a column `mark` (confirmed, rejected or clear) to any sheet of results.
#
# Usage: steps/mark.sh [options] <index> <marks.csv>...
# Example: steps/mark.sh exp/index ~/Downloads/marks-results.csv
. "$(dirname "$0")/../utils/internal/analyst.sh"
