#!/usr/bin/env bash
# A night's work, for cron: add a folder's new calls to an index, search, check accounts and link. <out> gets the reports
# of what is new, alerts.jsonl for a case system, and status.json. It fails if calls were unreadable, missing or not in
# the call log, or if the log has lost a column.
#
# Usage: steps/run_night.sh [options] <folder> <index> <out>
# Example: steps/run_night.sh --metadata calls.csv calls/ exp/index exp/nights/2026-12-28
. "$(dirname "$0")/../utils/internal/analyst.sh"
