# shellcheck shell=bash
# The launcher that steps use unless they are given --cmd. For a cluster, change it to "slurm.py", with any
# sbatch options, as in "slurm.py --partition speech". Kaldi's run.pl and queue.pl work too.
export train_cmd="run.py"
