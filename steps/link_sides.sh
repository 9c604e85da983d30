#!/usr/bin/env bash
# Group the sides that share a voice, with no enrolment. <out>/collection is the archive's model, and <out>/links has
# the lines that link-sides.py explains. <system> may be `cosine`.
#
# Usage: steps/link_sides.sh [options] <system> <out> <sides-dir>...
# Example: steps/link_sides.sh starter exp/linked exp/sides_test
agents=     # Enrolments of agents, whose voices are set apart from the callers'
listed=     # Enrolments of people, to be named where a voice is theirs
collection= # The archive's model, if it has been fitted already
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/archive.sh"
(($# >= 3)) || usage
system=$1 dir=$2 sides=("${@:3}")
need "${sides[@]}"
begin "$dir"

group() {
  link-sides.py --agents="$agents" --listed="$listed" -- "$system" "$collection" "$dir/links" "${sides[@]}"
}

find_model

if stage 1 "Linking"; then
  memory=$(archive_memory.py -- "${sides[@]}")
  parallel --jobs 1 --mem "$memory" link group
fi
finish
