#pragma once

#include <stdexcept>
#include <string>

namespace voxheat {

/// The case cannot be run as it stands. A collective call throws it on every rank.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// `where` is "file:line", or empty for a case built in code. `what` reads "what is wrong; what to do".
  InputError(const std::string& where, const std::string& what)
      : std::runtime_error(where.empty() ? what : where + ": " + what) {}
};

/// The run cannot go on: no convergence, no memory, no disk. A collective call throws it on every rank.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace voxheat
