#pragma once

#include <stdexcept>
#include <string>

namespace voxheat {

/// The form of every error and warning that has a place: "file:line: text", or the text alone if `where` is empty.
[[nodiscard]] inline std::string placed(const std::string& where, const std::string& text) {
  return where.empty() ? text : where + ": " + text;
}

/// The case cannot be run as it stands. A collective call throws it on every rank.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  /// `where` is "file:line", or empty for a case built in code. `what` reads "what is wrong; what to do".
  InputError(const std::string& where, const std::string& what) : std::runtime_error(placed(where, what)) {}
};

/// The run cannot go on: no convergence, no memory, no disk. A collective call throws it on every rank.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace voxheat
