#!/usr/bin/env bash
# A run longer than the queue allows, on several nodes. Slurm warns the ranks five minutes before the limit; they write
# a checkpoint and exit with 75, and the job goes back into the queue, as often as it takes.
#   sbatch jobs/slurm/requeue.sbatch CASE.toml [OPTIONS OF voxheat run]
#SBATCH --job-name=voxheat
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Load the modules that voxheat was built with here.
voxheat=${VOXHEAT:-build/voxheat}
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

echo "Start $((${SLURM_RESTART_COUNT:-0} + 1)) of job $SLURM_JOB_ID, on $SLURM_JOB_NODELIST"

# Some sites kill a step at its first nonzero exit, and srun would then report the kill in place of the 75.
status=0
srun --kill-on-bad-exit=0 --wait=60 "$voxheat" run --resume "$@" || status=$?

if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
else
  exit "$status"
fi
