#!/usr/bin/env bash
# Add what is new in a folder to an index, which is made if it is not there. Many folders may feed one index.
#
# Usage: steps/index_calls.sh [options] <folder> <index>
# Example: steps/index_calls.sh --metadata calls.csv calls/ exp/index
system=         # starter, neural or a system's folder; by default the index's own, or starter for a new one
metadata=       # CSV file with a `file` column and any others, which are carried into every result
channel=auto    # Channel to hear, from 0; -1 sums them all; auto keeps apart those that carry a party each
forgotten=false # Also add calls that steps/forget.sh removed
max_skipped=0.5 # Fail if more than one audio file, and more than this share, cannot be used
. "$(dirname "$0")/../utils/step.sh"
. "$(dirname "$0")/../utils/index.sh"
(($# == 2)) || usage
folder=$1 index=$2
need "$folder" ${metadata:+"$metadata"}
system=$(add_calls.py --system="$system" -- open "$index")
umask 077
hold_index "$index"
begin "$index"

add_calls "$index" "$folder" --metadata="$metadata" --forgotten="$forgotten"
conclude add_calls.py --max-skipped="$max_skipped" -- end "$index"
