#!/usr/bin/env bash
# Group the voices that recur in an index, with no enrolment. <out>/voices.csv has a row for each call of each caller,
# those with most accounts first. <out>/agent_voices.csv has the agents, and <out>/report.html lets you check by ear.
# With --since, a voice that is in a new call is shown with its earlier calls too.
#
# Usage: steps/link_voices.sh [options] <index> <out>
# Example: steps/link_voices.sh exp/index exp/links
. "$(dirname "$0")/../utils/internal/analyst.sh"
