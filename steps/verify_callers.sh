#!/usr/bin/env bash
# Say whether the caller of each call is the usual voice of its account. <account2reco> lists each account's calls, the
# earliest first. <out>/callers has the lines that verify-callers.py explains. <system> may be `cosine`.
#
# Usage: steps/verify_callers.sh [options] <system> <account2reco> <out> <sides-dir>...
# Example: steps/verify_callers.sh starter data/enroll/model2reco exp/callers exp/sides
agents=     # Enrolments of agents, whose sides are not compared
collection= # The archive's model, if it has been fitted already
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/archive.sh"
(($# >= 4)) || usage
system=$1 accounts=$2 dir=$3 sides=("${@:4}")
need "$accounts" "${sides[@]}"
begin "$dir"

compare() {
  verify-callers.py --agents="$agents" -- "$system" "$collection" "$accounts" "$dir/callers" "${sides[@]}"
}

find_model

if stage 1 "Comparing the callers"; then
  memory=$(archive_memory.py --accounts -- "${sides[@]}")
  parallel --jobs 1 --mem "$memory" compare compare
fi
finish
