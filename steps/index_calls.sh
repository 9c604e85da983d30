#!/usr/bin/env bash
# Add what is new in a folder to an index, which is made if it is not there. Many folders may feed one index.
#
# Usage: steps/index_calls.sh [options] <folder> <index>
# Example: steps/index_calls.sh --metadata calls.csv calls/ exp/index
system=         # neural, starter or a system's folder; by default the index's own, or else neural if it is available
metadata=       # CSV file with a row for each call, whose columns are carried into every result
file_column=    # Its column of file names, if that has no usual heading such as `file` or `recordingfile`
date_column=    # Its column of dates, if that has no usual heading such as `date` or `calldate`
agent_column=   # Its column of agents, if that is not `agent`; remembered for later runs
account_column= # Its column of accounts, if that is not `account`; remembered for later runs
agent_channel=  # The agents' stereo channel, from 0, or none, or auto (the default) to detect it; remembered
channel=auto    # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
forgotten=false # Also add calls that steps/forget.sh removed
batch_size=2000 # Calls that are compared for greetings, and stored, at a time
max_skipped=0.5 # Fail if more than one audio file, and more than this share, cannot be used
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/index.sh"
(($# == 2)) || usage
folder=$1 index=$2
need "$folder" ${metadata:+"$metadata"}
system=$(add_calls.py --create --system="$system" -- open "$index")
begin_index "$index"

analyse "$index" --metadata="$metadata" --file-column="$file_column" --date-column="$date_column" \
  --agent-column="$agent_column" --account-column="$account_column" --agent-channel="$agent_channel" \
  --channel="$channel" --forgotten="$forgotten" -- list "$index" "$folder"
conclude add_calls.py --max-skipped="$max_skipped" -- end "$index"
