#!/usr/bin/env bash
# Move an index to another system, with its people, marks, metadata and forgotten calls. All its audio is analysed
# again, into <new-index>. <index> stays as it is: delete it once you are content with the new one.
#
# Usage: steps/change_system.sh [options] <system> <index> <new-index>
# Example: steps/change_system.sh neural exp/index exp/index_neural
. "$(dirname "$0")/../utils/internal/analyst.sh"
