#pragma once

#include "cli/commands.hpp"
#include "voxheat/case_file.hpp"

namespace voxheat {

/// Reads a case on every rank, and fits it to this machine. Collective. Throws InputError.
[[nodiscard]] CaseFile load_case(const Comm& comm, const CaseRequest& input);

}  // namespace voxheat
