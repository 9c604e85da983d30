#!/usr/bin/env bash
# Look for everyone on an index's list in its calls. <out>/matches.csv has a row for each person and file, and
# <out>/report.html lets you check and mark them by ear.
#
# Usage: steps/search_index.sh [options] <index> <out>
# Example: steps/search_index.sh --since 2025-03-31 exp/index exp/results
since=           # Only the calls added to the index on or after this date
p_target=        # Your own prior probability that a person is in a call, for a Bayes decision
c_miss=          # Cost of missing a person, likewise
c_fa=            # Cost of a false alarm, likewise
max_rows=1000000 # Beyond this many rows, the lowest-scoring rows of `no` are left out; 0 keeps all
audio_hours=10   # Hours of matched calls to copy beside the report; it plays the others from where they are
. "$(dirname "$0")/../utils/step.sh"
. "$(dirname "$0")/../utils/index.sh"
(($# == 2)) || usage
need "$1"
begin_results "$1" "$2"

delegate search_index.py --since="$since" --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" \
  --max-rows="$max_rows" --audio-hours="$audio_hours" -- "$1" "$2" steps/search_sides.sh
