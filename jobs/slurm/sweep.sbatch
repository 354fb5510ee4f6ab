#!/usr/bin/env bash
# One key of a case through several values, as a job array: task n takes value n, counted from 0, and writes to
# results/CASE-sweep/n. The case.toml there records the value.
#   sbatch --array=0-2 jobs/slurm/sweep.sbatch inputs/heat-sink.toml boundary.air.h 20 35 50
#SBATCH --job-name=voxheat-sweep
#SBATCH --nodes=1
#SBATCH --ntasks=4
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300
set -euo pipefail

# Load the modules that voxheat was built with here.
voxheat=${VOXHEAT:-build/voxheat}
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

values=("${@:3}")
task=${SLURM_ARRAY_TASK_ID:-}
if [[ -z $task ]] || ((task >= ${#values[@]})); then
  echo "There is no value for this task; give CASE.toml KEY and n values, and submit with --array=0-(n-1)" >&2
  exit 2
fi

srun "$voxheat" run "$1" --resume --set "$2=${values[task]}" -o "results/$(basename "$1" .toml)-sweep/$task"
