#!/usr/bin/env bash
# Write one self-contained page about a person's hits, for a manager or a colleague. It plays each caller beside the
# person's known voice, and gives the probability. It holds no other voice, row or path. Give calls by the names that
# they have in results; with none, the page has the person's confirmed calls.
#
# Usage: steps/share_hits.sh [options] <index> <person> <page.html> [<call>...]
# Example: steps/share_hits.sh --columns date exp/index "Caller A" hit.html day1/c000.wav
. "$(dirname "$0")/../utils/internal/analyst.sh"
