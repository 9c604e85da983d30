#!/usr/bin/env bash
# Say whether two recordings share a voice, and where it speaks in each.
#
# Usage: steps/compare.sh [options] <file> <file>
# Example: steps/compare.sh --index exp/index call1.wav call2.wav
index=        # An index of calls from the same source, to learn what strangers score on such calls
system=       # neural, starter or a system's folder; by default the index's, or else neural if it is available
channel=auto  # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
p_target=     # Your own prior probability that they share a voice, for a Bayes decision
c_miss=       # Cost of missing a shared voice, for a Bayes decision
c_fa=         # Cost of a false alarm, for a Bayes decision
. "$(dirname "$0")/../utils/step.sh"
(($# == 2)) || usage
need "$@"

exec compare.py --index="$index" --system="$system" --channel="$channel" --p-target="$p_target" --c-miss="$c_miss" \
  --c-fa="$c_fa" -- "$@"
