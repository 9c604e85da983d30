#!/usr/bin/env bash
# Runs fix_data_dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec fix_data_dir.py "$@"
