#!/usr/bin/env bash
# Runs validate-data-dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec validate-data-dir.py "$@"
