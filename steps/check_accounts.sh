#!/usr/bin/env bash
# Say whether each caller is the usual voice of their account. <out>/accounts.csv has a row for each call, with the
# decision same, different, unsure or first, and <out>/report.html plays the caller beside the usual voice.
#
# Usage: steps/check_accounts.sh [options] <index> <out>
# Example: steps/check_accounts.sh exp/index exp/accounts
. "$(dirname "$0")/../utils/internal/analyst.sh"
