// Figures for which every stored section is visited. Both calls are collective, and change nothing.
#pragma once

#include "heat/domain.hpp"

namespace voxheat {

/// The ledger, with `stored` measured from temperatures and debts, and the sleepers' accruals worked out exactly.
[[nodiscard]] Energy audit_energy(const Domain& domain, double time);

/// Fills in the coverage, the digest, the range of temperatures, the voxels of each material and the stored sections.
void audit_voxels(const Domain& domain, Summary& summary);

}  // namespace voxheat
