#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "input/table.hpp"

namespace voxheat {

/// Where the rows of a scan path have their numbers. As it starts, it is the order of a table of segments.
struct PathColumns {
  /// In rows of events the first is the time, and there is no parameter.
  enum Role { mode_or_time, x, y, z, power, parameter };

  std::array<std::size_t, 6> of{0, 1, 2, 3, 4, 5};  ///< By role.
  std::size_t width = 6;                            ///< Cells in a row.
  std::size_t least = 6;                            ///< Fewer, if empty cells at the end of a row may be left out.
  std::string layout;                               ///< The columns' names, for messages.
};

/// By the header, if one of the lines `above` the table's first row names each role once; otherwise by position.
/// Columns of no role get a warning.
[[nodiscard]] PathColumns find_path_columns(TableReader& table, std::span<const TableReader::Line> above, bool events,
                                            std::vector<std::string>& warnings);

}  // namespace voxheat
