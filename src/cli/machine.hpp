// What the program asks of the system that it runs on.
#pragma once

#include <cstdint>
#include <optional>

#include "parallel/comm.hpp"

namespace voxheat {

/// Sets defaults for Open MPI, which any variable that the user has set overrides. Call it before MPI starts.
void tune_mpi();

/// The bytes that a rank can count on: its share of what its node and its cgroup have free, less what it holds.
/// The same on all ranks, and nothing if the system does not tell. Collective.
[[nodiscard]] std::optional<double> memory_per_rank(const Comm& comm);

/// This process's largest resident size so far.
[[nodiscard]] std::int64_t peak_memory_bytes();

/// The width of the terminal that shows our standard output, or nothing if it ends in a file or a pipe.
[[nodiscard]] std::optional<int> terminal_width();

}  // namespace voxheat
