#!/usr/bin/env bash
# Time an index of sampled vectors: a search for 100 people, linking, and adding 100 calls. <out>/times has the
# figures. The index, 11 GB at the defaults, is deleted afterwards.
#
# Usage: local/measure_index.sh [options] <out>
# Example: local/measure_index.sh --nj 2 exp/index_speed
system=starter # Whose back ends score the vectors; with none, they have 256 dimensions
calls=1000000  # Calls in the index, of two sides each
linked=100000  # How many of them are linked
. "$(dirname "$0")/../utils/step.sh"
(($# == 1)) || usage
dir=$1
begin "$dir"

supervise "$TWOWIRE_ROOT/local/benchmark/time_index.py" --system="$system" --calls="$calls" --linked="$linked" \
  --nj="$nj" -- "$dir" "$dir/times"
tell "$(<"$dir/times")"
