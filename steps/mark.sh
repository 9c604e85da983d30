#!/usr/bin/env bash
# Keep confirmations and rejections in an index. They hold in later searches, and improve each person's model.
# <marks.csv> is what the report saves: columns person, file and mark (confirmed, rejected or clear), and optionally
# `at`, a time at which the marked voice speaks.
#
# Usage: steps/mark.sh <index> <marks.csv>
# Example: steps/mark.sh exp/index ~/Downloads/marks-results.csv
. "$(dirname "$0")/../utils/internal/analyst.sh"
