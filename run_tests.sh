#!/usr/bin/env bash
# Install twowire and pytest into .venv and run the tests. Arguments go to pytest; --all adds the slow ones.
set -euo pipefail
cd "$(dirname "$0")"
utils/install.sh test
unset PYTHONDONTWRITEBYTECODE # the tests start hundreds of tools, which would each compile the library
# Three workers keep two cores busy, since many tests wait for Slurm, a lock or a browser.
OMP_NUM_THREADS=1 exec .venv/bin/python -m pytest --numprocesses=3 --dist=loadfile --no-loadscope-reorder "$@"
