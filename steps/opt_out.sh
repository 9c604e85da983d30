#!/usr/bin/env bash
# A customer withdraws their consent: forget their calls, as steps/forget.sh --where does, and from now on neither analyse
# nor check any call that has this value in the call log. `list-index.py --what=opt-outs` lists all that have opted out.
#
# Usage: steps/opt_out.sh [options] <index> <column=value>
# Examples:
#   steps/opt_out.sh --reason "letter of 4 May" exp/index account=AC47
#   steps/opt_out.sh --undo true exp/index account=AC47
. "$(dirname "$0")/../utils/internal/analyst.sh"
