#!/usr/bin/env bash
# Look for everyone on an index's list in its calls. <out>/matches.csv has a row for each person and file, and
# <out>/report.html lets you check and mark them by ear.
#
# Usage: steps/search_index.sh [options] <index> <out>
# Example: steps/search_index.sh --since 2025-03-31 exp/index exp/results
since=           # Only the calls added to the index on or after this date
p_target=0.01    # Prior probability that a person is in a call
c_miss=10        # Cost of missing a person
c_fa=1           # Cost of a false alarm
max_rows=1000000 # Beyond this many rows, the lowest-scoring rows of `no` are left out
shortlist=25000  # Of more calls than this, score only about this many, the likeliest, in full; 0 scores all
audio_hours=10   # Hours of matched calls to copy beside the report; it plays the others from where they are
. "$(dirname "$0")/../utils/step.sh"
. "$(dirname "$0")/../utils/index.sh"
(($# == 2)) || usage
need "$1"
begin_results "$1" "$2"

# Each of the search's own threads multiplies its own matrices.
conclude env {OMP,OPENBLAS,MKL}_NUM_THREADS=1 search_index.py --since="$since" --p-target="$p_target" \
  --c-miss="$c_miss" --c-fa="$c_fa" --max-rows="$max_rows" --shortlist="$shortlist" --audio-hours="$audio_hours" \
  --threads="$nj" -- "$1" "$2"
