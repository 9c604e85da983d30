#!/usr/bin/env bash
# Group the sides that share a voice, with no enrolment. <out>/collection is the archive's model, and <out>/links has
# `call side voice score` for each side whose voice recurs. <system> may be `cosine`.
#
# Usage: steps/link_sides.sh [options] <system> <out> <sides-dir>...
# Example: steps/link_sides.sh starter exp/linked exp/sides_test
ignored=    # Enrolments of people, such as agents, whose voices are left out
fit_on=     # A folder of sides directories to fit the model to, in place of those that are linked
num_calls=0 # Calls in the whole archive, if the model is fitted to a part of it
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/archive.sh"
(($# >= 3)) || usage
system=$1 dir=$2 sides=("${@:3}")
need "${sides[@]}"
begin "$dir"

group() {
  link-sides.py --ignored="$ignored" -- "$system" "$dir/collection" "$dir/links" "${sides[@]}"
}

if stage 0 "Fitting the archive's model"; then
  parallel --jobs 1 fit fit
fi

if stage 1 "Linking"; then
  parallel --jobs 1 --num-threads "$nj" link group
fi
finish
