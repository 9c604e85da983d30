#!/usr/bin/env bash
# Check a call now: against everyone on an index's list, and against the usual voice of its account. It prints CSV, with
# the columns file, person, decision, probability, score and note. The call is not added to the index.
#
# Given - for the file, it listens to a live call on its standard input, as WAV or in --raw-format. It then prints a
# line whenever an answer changes, with the second at which it did.
#
# Usage: steps/check_call.sh [options] <index> <file>...
# Examples:
#   steps/check_call.sh --account AC1234 exp/index call.wav
#   steps/check_call.sh exp/index - <call.wav
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1} # for one call, more threads cost more than they save
. "$(dirname "$0")/../utils/internal/analyst.sh"
