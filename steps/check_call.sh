#!/usr/bin/env bash
# Check a call now: against everyone on an index's list, and against the usual voice of its account. It prints CSV, with
# the columns file, person, decision, probability and score. The call is not added to the index.
#
# Given - for the file, it listens to a live call on its standard input, as WAV or in --raw-format. It then prints a
# line whenever an answer changes, with the second at which it did.
#
# Usage: steps/check_call.sh [options] <index> <file>...
# Examples:
#   steps/check_call.sh --account AC1234 exp/index call.wav
#   steps/check_call.sh exp/index - <call.wav
account=        # The account that the caller asks about
agent=          # The agent who takes the call, as the call log names them; this helps to tell the two voices apart
add=false       # Also add the files to the index, with that account and agent
account_column= # The column of the metadata that names a call's account, if it is not `account`
channel=auto    # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
p_target=       # Your own prior probability that a listed person is in the call, for a Bayes decision
c_miss=         # Cost of missing a listed person, for a Bayes decision
c_fa=           # Cost of a false alarm, for a Bayes decision
. "$(dirname "$0")/../utils/step.sh"
(($# >= 2)) || usage

export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} # for one call, more threads cost more than they save
exec check_call.py --account="$account" --agent="$agent" --add="$add" --account-column="$account_column" \
  --channel="$channel" --p-target="$p_target" --c-miss="$c_miss" --c-fa="$c_fa" -- "$@"
