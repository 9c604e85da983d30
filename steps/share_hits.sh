#!/usr/bin/env bash
# Write one self-contained page about a person's hits, for a manager or a colleague. It plays each caller beside one
# known recording of the person, which it names, and gives the probability. It holds no other voice, row or path. Give
# calls by the names that they have in results; with none, the page has the person's confirmed calls. For a <person>
# such as account=AC123, it has that account's calls, by default the `different` ones, beside its usual voice.
#
# Usage: steps/share_hits.sh [options] <index> <person> <page.html> [<call>...]
# Examples:
#   steps/share_hits.sh --columns date exp/index "Caller A" hit.html day1/c000.wav
#   steps/share_hits.sh --known none exp/index account=AC1234 hit.html day1/c000.wav
. "$(dirname "$0")/../utils/internal/analyst.sh"
