// From the bodies of a case to the records of a population.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bodies/population.hpp"
#include "bodies/roster.hpp"
#include "voxheat/case.hpp"

namespace voxheat {

/// Collective. Gives each rank a share of the bodies, by number and not yet by position. Throws InputError for a value
/// that is not valid or a repeated name.
void populate(const Comm& comm, const Case& description, Population& population, Roster& roster);

/// The number in the identities of the lattice `name`: its place in the alphabet, so that their order does not matter.
[[nodiscard]] std::size_t lattice_number(std::span<const std::string> names, const std::string& name);
[[nodiscard]] std::vector<std::string> lattice_names(const Case& description);

/// Collective. How many overlaps this rank has memory for.
[[nodiscard]] std::size_t most_pairs(const Comm& comm, const Case& description);

}  // namespace voxheat
