// Looking a case over for what would run, but not as its author meant.
#pragma once

#include <string>
#include <vector>

#include "heat/physics.hpp"
#include "parallel/comm.hpp"

namespace voxheat {

/// Collective. Returns the warnings, and throws InputError for a probe that is never in the solid.
[[nodiscard]] std::vector<std::string> inspect(const Comm& comm, const Physics& physics, const Case& description);

/// Collective. The warnings about one beam.
void inspect_beam(const Comm& comm, const Scene& scene, const Source& source, const Time& time,
                  std::vector<std::string>& warnings);

/// A beam may miss the solid with this much of its energy without a warning.
inline constexpr double tolerated_miss = 0.05;
/// How every warning that a beam misses begins.
[[nodiscard]] std::string miss_warning(const Source& source);

}  // namespace voxheat
