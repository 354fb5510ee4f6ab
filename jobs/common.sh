# shellcheck shell=bash
# Sourced by the scripts that work on the checkout. It moves to the checkout's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Open MPI otherwise refuses to run as root, or to start more ranks than there are cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
# These scripts stay on one node, where the search for a network would take half of the start-up.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader

# Announces the next part of the work, with the time since the script began.
stage() {
  printf '\n== [%d:%02d] %s\n' $((SECONDS / 60)) $((SECONDS % 60)) "$*"
}
