#!/usr/bin/env bash
# Remove a person, calls, an account's calls, or those before a date from an index, leaving no vector or row of them.
# Give a call by the name that it has in results, by its path, or by a folder. Complete copies of it are removed too. A
# file that holds only part of its audio is reported, and kept. The audio itself is yours to delete.
#
# Usage: steps/forget.sh [options] <index> [<call>...]
# Examples:
#   steps/forget.sh exp/index --person "Caller A"
#   steps/forget.sh exp/index day1/c003.wav
#   steps/forget.sh exp/index --where account=AC123
#   steps/forget.sh exp/index --before 2024-01-01
#   steps/forget.sh exp/index --before 2025-01-01 --listed keep --dry-run true
. "$(dirname "$0")/../utils/internal/analyst.sh"
