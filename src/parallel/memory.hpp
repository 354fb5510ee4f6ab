#pragma once

#include <optional>

#include "parallel/comm.hpp"

namespace voxheat {

/// The bytes that each rank may fill with sections or bodies, leaving room for buffers and output. They are within
/// `limit`, or without one its share of the node, and within the process's own limits. Collective, and the same on all.
[[nodiscard]] double usable_memory(const Comm& comm, std::optional<double> limit);

}  // namespace voxheat
