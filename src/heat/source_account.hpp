#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include "heat/ledger.hpp"

namespace voxheat {

/// This rank's part of what one source has given to the solid, and of what it has offered.
struct SourceAccount {
  enum Entry { given, offered };
  std::array<ExactSum, 2> joules;

  void give(Ledger& ledger, double amount) {
    joules[given].add(amount);
    ledger.book(Ledger::sources, amount);
  }

  /// Collective.
  [[nodiscard]] SourceSummary summary(const Comm& comm, const std::string& name) const {
    auto all = joules;
    comm.sum_each(all);
    const double energy = all[given].value();
    return {name, energy, std::max(all[offered].value() - energy, 0.0), std::numeric_limits<double>::quiet_NaN()};
  }
};

}  // namespace voxheat
