#!/usr/bin/env bash
# Put a person on an index's list, or give one more recordings: calls that share the person, a voicemail, or one call
# and a time at which they speak. A call that is in the index may be given by the name that it has in results.
#
# Usage: steps/add_person.sh [options] <index> <name> <file-or-folder>...
# Examples:
#   steps/add_person.sh exp/index "Caller A" known_calls/
#   steps/add_person.sh --at 0:12 exp/index "Caller B" call.wav
#   steps/add_person.sh --voice voice3 exp/index "Caller C" exp/links/voices.csv
at=          # A time in the first file, such as 0:12, at which the person speaks
voice=       # Enrol this numbered voice of link_voices.sh; give its voices.csv in place of recordings
summed=true  # false: the person speaks alone in every file
ignore=false # Leave this person, such as an agent, out of all hits and links
gender=any   # The person's gender, f or m, if the system is gender-dependent
channel=auto # Channel to use, from 0; -1 sums them; auto keeps them apart if each has its own speaker
forgotten=false # Also use recordings that steps/forget.sh removed
. "$(dirname "$0")/../utils/step.sh"
(($# >= 3)) || usage

exec add_person.py --at="$at" --voice="$voice" --summed="$summed" --ignore="$ignore" --gender="$gender" \
  --channel="$channel" --forgotten="$forgotten" -- "$@"
