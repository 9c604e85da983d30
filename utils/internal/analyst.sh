# shellcheck shell=bash
# All that an analyst's step does: run the function of its name in analyst.py, which also declares its options.
. "$(dirname "${BASH_SOURCE[0]}")/../../path.sh"
. "$(dirname "${BASH_SOURCE[0]}")/../../cmd.sh"
TWOWIRE_CMD=${train_cmd:-} exec analyst.py "$0" "$@"
