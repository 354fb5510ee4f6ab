#pragma once

#include "parallel/comm.hpp"
#include "voxheat/case.hpp"

namespace voxheat {

/// Collective. Reads all of a region's image, if it has one. Throws InputError if it is damaged, or if a value has no
/// label; that message shows the values that it has.
void require_labels(const Comm& comm, const Region& region);

}  // namespace voxheat
