#!/usr/bin/env bash
# Put a person on an index's list, or give one more recordings: calls that share the person, a voicemail, or one call
# and a time at which they speak. A call that is in the index may be given by the name that it has in results.
#
# Usage: steps/add_person.sh [options] <index> <name> <file-or-folder>...
# Examples:
#   steps/add_person.sh exp/index "Caller A" known_calls/
#   steps/add_person.sh --at 0:12 exp/index "Caller B" call.wav
#   steps/add_person.sh --voice voice3 exp/index "Caller C" exp/links/voices.csv
. "$(dirname "$0")/../utils/internal/analyst.sh"
