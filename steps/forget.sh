#!/usr/bin/env bash
# Remove a person, calls, or the calls before a date from an index, leaving no vector or row of them in it.
# A call is given as results name it, by its path, or by a folder. The audio, and results already written, are yours
# to delete.
#
# Usage: steps/forget.sh [options] <index> [<call>...]
# Examples:
#   steps/forget.sh exp/index --person "Caller A"
#   steps/forget.sh exp/index day1/c003.wav
#   steps/forget.sh exp/index --before 2024-01-01
person=    # A person to remove, with their marks and the calls that were given only to enrol them
call=      # A call to remove
before=    # Remove the calls whose `date` in the metadata, or else whose file, is older than this
day_first= # true or false: whether a date such as 01/02/2025 in the metadata begins with the day
for word; do # of two values the last would win, and the other would be kept unnoticed
  if [[ $word =~ ^--(person|call)(=|$) ]]; then given="${given:-}${BASH_REMATCH[1]} "; fi
done
. "$(dirname "$0")/../utils/step.sh"
[[ ! ${given:-} =~ person.*person|call.*call ]] || die "give --person and --call once each; further calls may follow <index>"
(($# > 1)) || [[ $# == 1 && $person$call$before ]] || usage

exec forget.py --person="$person" --before="$before" ${day_first:+"--day-first=$day_first"} -- "$@" ${call:+"$call"}
