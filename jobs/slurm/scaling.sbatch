#!/usr/bin/env bash
# Runs a case on 1, 2, 4, ... ranks up to the job's tasks, and writes the times to results/scaling-MODE/times.csv.
# Strong scaling keeps the world at EDGE^3 voxels; weak scaling gives each rank that many.
#   sbatch jobs/slurm/scaling.sbatch strong jobs/slurm/scaling.toml 512
#   sbatch jobs/slurm/scaling.sbatch weak jobs/slurm/scaling.toml 128
#SBATCH --job-name=voxheat-scaling
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --exclusive
#SBATCH --time=01:00:00
set -euo pipefail

# Load the modules that voxheat was built with here.
voxheat=${VOXHEAT:-build/voxheat}
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}

if [[ $# != 3 || ! $1 =~ ^(strong|weak)$ || ! $3 =~ ^[1-9][0-9]*$ ]]; then
  echo "Give strong or weak, a case file, and the world's edge in voxels" >&2
  exit 2
fi
mode=$1 case_file=$2 size=("$3" "$3" "$3")
results=results/scaling-$mode
per_node=$(((SLURM_NTASKS + SLURM_JOB_NUM_NODES - 1) / SLURM_JOB_NUM_NODES))

for ((ranks = 1, axis = 0; ranks <= SLURM_NTASKS; ranks *= 2, axis = (axis + 1) % 3)); do
  srun --ntasks="$ranks" --nodes=$(((ranks + per_node - 1) / per_node)) \
    --ntasks-per-node=$((ranks < per_node ? ranks : per_node)) \
    "$voxheat" run "$case_file" -o "$results/$ranks" --overwrite --quiet \
    --set "world.size=[${size[0]}, ${size[1]}, ${size[2]}]"
  summaries+=("$results/$ranks/summary.json")
  if [[ $mode == weak ]]; then size[axis]=$((2 * size[axis])); fi
done

python3 - "$mode" "${summaries[@]}" <<'END' | tee "$results/times.csv"
import json, sys
runs = [json.load(open(path)) for path in sys.argv[2:]]
print("ranks,sections,iterations,seconds,efficiency,digest")
for run in runs:
    ideal = runs[0]["wall_seconds"] / (run["ranks"] if sys.argv[1] == "strong" else 1)
    print(run["ranks"], run["sections"]["awake_peak"], run["solver"]["iterations"], f"{run['wall_seconds']:.3f}",
          f"{ideal / run['wall_seconds']:.2f}", run["digest"], sep=",")
END
