#!/usr/bin/env bash
# Add what is new in a folder to an index, which is made if it is not there. Many folders may feed one index.
# The columns and the agents' channel are remembered for later runs.
#
# Usage: steps/index_calls.sh [options] <folder> <index>
# Example: steps/index_calls.sh --metadata calls.csv calls/ exp/index
. "$(dirname "$0")/../utils/internal/analyst.sh"
