#!/usr/bin/env bash
# Score every enrolled model against every call of an archive, however large. <out>/collection is the archive's model,
# and <out>/hits has the lines that search-calls.py explains. <system> may be `cosine`.
#
# Usage: steps/search_sides.sh [options] <system> <enroll-dir> <out> <sides-dir>...
# Example: steps/search_sides.sh starter exp/enroll exp/hits exp/sides_test
above=0     # Keep every hit that scores more than this
best=100    # Also keep so many of each model's best, from each job
keep_calls= # List of calls whose hits are all kept
ignored=    # Enrolments of people, such as agents, whose sides are no hit for anyone
rejected=   # Enrolments that hold, under a model's name, sides that were wrongly taken for it
fit_on=     # A folder of sides directories to fit the model to, in place of those that are searched
num_calls=0 # Calls in the whole archive, if the model is fitted to a part of it
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/archive.sh"
(($# >= 4)) || usage
system=$1 enrolled=$2 dir=$3 sides=("${@:4}")
need "$enrolled" "${sides[@]}"
begin "$dir"
((nj <= ${#sides[@]})) || nj=${#sides[@]}

search() { # JOB
  search-calls.py --above="$above" --best="$best" --keep-calls="$keep_calls" --ignored="$ignored" \
    --rejected="$rejected" --job="$1" --num-jobs="$nj" \
    -- "$system" "$dir/collection" "$enrolled" "$dir/split/hits.$1" "${sides[@]}"
}

if stage 0 "Fitting the archive's model"; then
  parallel --jobs 1 fit fit
fi

if stage 1 "Searching"; then
  parallel search search
  merge_tables "$dir/split/hits.JOB" "$dir/hits"
fi
finish
