#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "input/range.hpp"
#include "voxheat/series.hpp"

namespace voxheat {

struct SeriesColumn {
  std::string_view name;
  Range range;
  TemperatureUnit temperature_unit = TemperatureUnit::kelvin;
  double time_unit = 1;  ///< Seconds in one unit of the first column.
};

/// One column of a table against the first, in SI and kelvin. There is at least one row. Throws InputError.
[[nodiscard]] std::vector<Series::Row> read_series_file(const std::filesystem::path& path, const SeriesColumn& column);

}  // namespace voxheat
