#!/usr/bin/env bash
# Runs subset-data-dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec subset-data-dir.py "$@"
