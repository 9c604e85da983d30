#!/usr/bin/env bash
# Remove a person, calls, an account's calls, or those before a date from an index, leaving no vector or row of them.
# Give a call by the name that it has in results, by its path, or by a folder. Complete copies of it are removed too. A
# file that holds only part of its audio is reported, and kept. The audio itself is yours to delete.
#
# Usage: steps/forget.sh [options] <index> [<call>...]
# Examples:
#   steps/forget.sh exp/index --person "Caller A"
#   steps/forget.sh exp/index day1/c003.wav
#   steps/forget.sh exp/index --where account=AC123
#   steps/forget.sh exp/index --before 2024-01-01
#   steps/forget.sh exp/index --before 2025-01-01 --listed keep --dry-run true
person=          # A person to remove, with their marks and the calls that were given only to enrol them
call=            # A call to remove
before=          # Remove the calls and enrolment recordings that are older than this
where=           # Remove the calls that have a value in a column of the metadata, as in account=AC123
results=         # true or false: also erase the calls from earlier results; true by default with --where
date_column=     # The column of the metadata that has a call's date, if it has no usual heading
day_first=       # true or false: whether 01/02/2025 begins with the day, if the other dates do not show it
file_times=false # Date an undated call by its file's time, even if other columns of its row hold dates
listed=stop      # If someone is enrolled from the calls: stop, keep (those calls), or forget (the person too)
dry_run=false    # Only say what would go
for word; do # given twice, an option would silently lose its first value
  if [[ $word =~ ^--(person|call|where)(=|$) ]]; then given="${given:-}${BASH_REMATCH[1]} "; fi
done
. "$(dirname "$0")/../utils/step.sh"
[[ ! ${given:-} =~ person.*person|call.*call|where.*where ]] ||
  die "give --person, --call and --where once each; further calls may follow <index>"
(($# > 1)) || [[ $# == 1 && $person$call$before$where ]] || usage

exec forget.py --person="$person" --before="$before" --date-column="$date_column" --file-times="$file_times" \
  ${day_first:+"--day-first=$day_first"} --where="$where" ${results:+"--results=$results"} \
  --listed="$listed" --dry-run="$dry_run" -- "$@" ${call:+"$call"}
