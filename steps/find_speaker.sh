#!/usr/bin/env bash
# Work out whose voice the calls in one folder share, and look for it in another. <out>/matches.csv ranks the files,
# and <out>/report.html lets you check them by ear. Run it again after adding files, and only those are analysed.
#
# Usage: steps/find_speaker.sh [options] <calls-with-one-shared-speaker> <folder-to-search> <out>
# Example: steps/find_speaker.sh known_calls/ all_calls/ exp/search
. "$(dirname "$0")/../utils/internal/analyst.sh"
