#!/usr/bin/env bash
# Measure twowire on an index's own calls, with the call log's accounts as the truth: what share of `yes` is right, what
# share of a person's calls is found, and how many alerts a day each threshold would bring. It writes
# <out>/evaluation.html and <out>/evaluation.csv.
#
# Usage: steps/evaluate.sh [options] <index> <out>
# Example: steps/evaluate.sh --columns agent exp/index exp/evaluation
. "$(dirname "$0")/../utils/internal/analyst.sh"
