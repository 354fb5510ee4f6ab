#!/usr/bin/env bash
# One case on one node. If time runs out it stops at a checkpoint, and submitting it again carries on from there.
#   sbatch jobs/slurm/one-node.sbatch CASE.toml [OPTIONS OF voxheat run]
#SBATCH --job-name=voxheat
#SBATCH --nodes=1
#SBATCH --ntasks=16
#SBATCH --time=02:00:00
#SBATCH --signal=USR1@300
set -euo pipefail

# Load the modules that voxheat was built with here.
voxheat=${VOXHEAT:-build/voxheat}
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

srun "$voxheat" run --resume "$@"
