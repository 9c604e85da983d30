#!/usr/bin/env bash
# Usage: steps/adapt_backend.sh [options] <system> <sides-dir> <new-system>
#
# Copy a system, with its back ends adapted to unlabelled calls of many different speakers.
# Enrolments and sides made with the old system stay valid for the new one.
#
# Example:
#   steps/extract_sides.sh starter data/my_calls exp/my_sides
#   steps/adapt_backend.sh starter exp/my_sides exp/adapted
within_covar_scale=0.75  # Share of the calls' extra variance that is added to the within-speaker covariance
between_covar_scale=0.25 # Share of the calls' extra variance that is added to the between-speaker covariance
. "$(dirname "$0")/../utils/step.sh"
(($# == 3)) || usage
system=$1 sides=$2 dir=$3
need "$sides"
begin "$dir"

if stage 0 "Adapting the back ends"; then
  once adapt adapt_system.py --within-covar-scale="$within_covar_scale" --between-covar-scale="$between_covar_scale" \
    -- "$system" "$sides" "$dir"
fi
finish "$sides/reco2side"
