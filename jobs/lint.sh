#!/usr/bin/env bash
# The static checks.
#   jobs/lint.sh                     all of them
#   jobs/lint.sh format|shell|python
#   jobs/lint.sh tidy [FOLDER]...    for instance: jobs/lint.sh tidy src/solver tests/solver
# shellcheck source=jobs/common.sh
source "$(dirname "$0")/common.sh"

# Runs a command on the project's files whose names end in one of the comma-separated extensions.
on_files() {
  local extensions=${1//,/|}
  shift
  find . -regextype posix-extended \( -path './build*' -o -path ./results -o -path './.*' \) -prune \
    -o -type f -regex ".*\.($extensions)" -exec "$@" {} +
}

lint_format() {
  on_files cpp,hpp clang-format --dry-run --Werror
}

lint_shell() {
  on_files sh,sbatch shellcheck .ci/run
}

lint_python() {
  on_files py /usr/bin/python3 -m flake8
  /usr/bin/python3 -m mypy
}

# clang-tidy spends its time on library headers, so it gains much from the preset's unity build.
lint_tidy() (
  build=$(mktemp -d build-lint.XXXXXX)
  trap 'rm -rf "$build"' EXIT
  cmake --preset release -B "$build" -DVOXHEAT_TESTS=ON --log-level=WARNING >/dev/null
  # The unit of src/solver lies in src/CMakeFiles/voxheat_solver.dir.
  run-clang-tidy -p "$build" -j "$(nproc)" -quiet -extra-arg=-fno-caret-diagnostics "${@//\//.*}"
)

case ${1:-all} in
  format | shell | python | tidy) "lint_$1" "${@:2}" ;;
  all)
    for check in format shell python tidy; do
      echo "lint: $check"
      "lint_$check"
    done
    ;;
  *)
    echo "$0: there is no check '$1'; choose format, shell, python or tidy" >&2
    exit 2
    ;;
esac
