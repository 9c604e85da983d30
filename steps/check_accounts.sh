#!/usr/bin/env bash
# Say whether each caller is the usual voice of their account. <out>/accounts.csv has a row for each call, with the
# decision same, different, unsure or first, and <out>/report.html plays the caller beside the usual voice.
#
# Usage: steps/check_accounts.sh [options] <index> <out>
# Example: steps/check_accounts.sh exp/index exp/accounts
since=          # Report only calls added on or after this date; older calls still show the usual voice
account_column= # The column of the metadata that names a call's account, if it is not `account`
audio_hours=10  # Hours of calls to copy beside the report; it plays the others from where they are
. "$(dirname "$0")/../utils/step.sh"
. "$TWOWIRE_ROOT/utils/internal/index.sh"
(($# == 2)) || usage
need "$1"
begin_results "$1" "$2"

delegate check_accounts.py --since="$since" --account-column="$account_column" --audio-hours="$audio_hours" \
  -- "$1" "$2" steps/verify_callers.sh
