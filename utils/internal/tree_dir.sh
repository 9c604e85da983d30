# shellcheck shell=bash
# What the steps that change a cohort tree's directory share.

# lock_tree_dir DIR: wait for other changes to DIR to end, and keep new ones out until this step and its jobs are gone.
lock_tree_dir() {
  local others
  mkdir -p -- "$1"
  # These steps delete log/ and unfinished/, so they refuse a folder that holds other files.
  others=$(CDPATH='' cd -- "$1" && find . -mindepth 1 -maxdepth 1 ! -name '*cohort.tree*' ! -name .twowire)
  [[ -z $others || -e $1/steps.lock ]] || die "$1: holds other files; a cohort tree needs a folder of its own"
  lock "$1/steps.lock" "$1"
}

# clear_tree_dir DIR: delete the features, models and logs, so that the tree is the only record of any voice.
clear_tree_dir() { rm -rf -- "$1/unfinished" "$1/log"; }
