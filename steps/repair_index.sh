#!/usr/bin/env bash
# Check an index, and analyse again the calls whose stored analysis is missing or damaged. People, marks and metadata
# stay. A call whose audio is gone is listed as not searched, until its folder is indexed again.
#
# Usage: steps/repair_index.sh [options] <index>
# Example: steps/repair_index.sh exp/index
. "$(dirname "$0")/../utils/internal/analyst.sh"
