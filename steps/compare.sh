#!/usr/bin/env bash
# Say whether two recordings share a voice, and where it speaks in each.
#
# Usage: steps/compare.sh [options] <file> <file>
# Example: steps/compare.sh --index exp/index call1.wav call2.wav
index=        # An index of calls from the same source, which shows how strangers score there
system=       # neural, starter or a system's folder; by default the index's, or else neural if it can be had
channel=auto  # Channel to hear, from 0; -1 sums them all; auto keeps apart those that carry a party each
p_target=     # Your own prior probability that they share a voice, for a Bayes decision
c_miss=       # Cost of missing that they do, likewise
c_fa=         # Cost of a false alarm, likewise
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
need "$@"

exec compare.py --index="$index" --system="$system" --channel="$channel" --p-target="$p_target" --c-miss="$c_miss" \
  --c-fa="$c_fa" -- "$@"
