#!/usr/bin/env bash
# Say whether two recordings share a voice, and where it speaks in each.
#
# Usage: steps/compare.sh [options] <file> <file>
# Example: steps/compare.sh --index exp/index call1.wav call2.wav
. "$(dirname "$0")/../utils/internal/analyst.sh"
