#!/usr/bin/env bash
# Runs validate_data_dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec validate_data_dir.py "$@"
