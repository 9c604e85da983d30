# shellcheck shell=bash disable=SC2154
# What the steps that take an archive of sides directories share. Source it after step.sh.

# fit: fit $dir/collection to the directories in `sides`, or to those below $fit_on.
fit() {
  local folders=("${sides[@]}")
  [[ -z $fit_on ]] || folders=("$fit_on"/*/)
  fit-collection.py --num-calls="$num_calls" -- "$system" "$dir/collection" "${folders[@]}"
}
