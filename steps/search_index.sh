#!/usr/bin/env bash
# Look for everyone on an index's list in its calls. <out>/matches.csv has a row for each person and file, and
# <out>/report.html lets you check and mark them by ear.
#
# Usage: steps/search_index.sh [options] <index> <out>
# Examples:
#   steps/search_index.sh --new true exp/index exp/results
#   steps/search_index.sh --from 2026-12-01 --to 2026-12-31 exp/index exp/december
since=           # Only the calls added to the index on or after this date
new=false        # Only the hits that no earlier search showed, or showed as less than a `yes`
from=            # Only the calls made on or after this date, by the call log
to=              # Only the calls made on or before this date
date_column=     # The column of the metadata that has a call's date, if it has no usual heading
day_first=       # true or false: whether 01/02/2025 begins with the day, if the other dates do not show it
file_times=false # Date an undated call by its file's time, even if other columns of its row hold dates
p_target=        # Your own prior probability that a person is in a call, for a Bayes decision
c_miss=          # Cost of missing a person, for a Bayes decision
c_fa=            # Cost of a false alarm, for a Bayes decision
max_rows=1000000 # Beyond this many rows, the lowest-scoring rows of `no` are left out; 0 keeps all
audio_hours=10   # Hours of matched calls to copy beside the report; it plays the others from where they are
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/index.sh"
(($# == 2)) || usage
need "$1"
begin_results "$1" "$2"

delegate search_index.py --since="$since" --new="$new" --from-date="$from" --to-date="$to" \
  --date-column="$date_column" ${day_first:+"--day-first=$day_first"} --file-times="$file_times" \
  --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" \
  --max-rows="$max_rows" --audio-hours="$audio_hours" -- "$1" "$2" steps/search_sides.sh
