#!/usr/bin/env bash
# Score every enrolled model against every call of an archive, however large. <out>/collection is the archive's model,
# and <out>/hits has the lines that search-calls.py explains. <system> may be `cosine`.
#
# Usage: steps/search_sides.sh [options] <system> <enroll-dir> <out> <sides-dir>...
# Example: steps/search_sides.sh starter exp/enroll exp/hits exp/sides_test
above=0        # Keep every hit that scores more than this
best=100       # Also keep so many of each model's best, from each job
keep_calls=    # List of calls whose hits are all kept
agents=        # Enrolments of agents, whose sides are left out of the search
sought_agents= # List of the models who are agents themselves, and are looked for on those sides too
rejected=      # Enrolments that hold, under a model's name, sides that were wrongly taken for it
collection=    # The archive's model, if it has been fitted already
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/archive.sh"
(($# >= 4)) || usage
system=$1 enrolled=$2 dir=$3 sides=("${@:4}")
need "$enrolled" "${sides[@]}"
begin "$dir"
((nj <= ${#sides[@]})) || nj=${#sides[@]}

search() { # JOB
  search-calls.py --above="$above" --best="$best" --keep-calls="$keep_calls" --agents="$agents" \
    --sought-agents="$sought_agents" --rejected="$rejected" --job="$1" --num-jobs="$nj" \
    -- "$system" "$collection" "$enrolled" "$dir/split/hits.$1" "${sides[@]}"
}

find_model

if stage 1 "Searching"; then
  parallel search search
  merge_tables "$dir/split/hits.JOB" "$dir/hits"
fi
finish
