#!/usr/bin/env bash
# Runs fix-data-dir.py from any shell; see its --help.
. "$(dirname "$0")/../path.sh"
exec fix-data-dir.py "$@"
