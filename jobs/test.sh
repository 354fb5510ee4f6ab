#!/usr/bin/env bash
# Installs what is missing, builds, and runs every check: the linters, all tests, and the unit tests under sanitizers.
# shellcheck source=jobs/common.sh
source "$(dirname "$0")/common.sh"

stage "Packages"
jobs/install-packages.sh build view test

stage "Build"
cmake --preset release -DVOXHEAT_TESTS=ON --log-level=WARNING
cmake --build --preset release

stage "Lint"
jobs/lint.sh

stage "Tests"
ctest --preset release --parallel "$(nproc)"

stage "Unit tests under the address and undefined-behavior sanitizers"
cmake --preset sanitize --log-level=WARNING
cmake --build --preset sanitize
ctest --preset sanitize --parallel "$(nproc)"

stage "All checks passed"
