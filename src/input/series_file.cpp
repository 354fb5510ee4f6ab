#include "input/series_file.hpp"

#include <fmt/format.h>

#include "input/table.hpp"
#include "input/words.hpp"

namespace voxheat {

std::vector<Series::Row> read_series_file(const std::filesystem::path& path, const SeriesColumn& column) {
  TableReader table(path);
  table.start_at_header({&column.name, 1});
  const std::size_t index = table.column(column.name).value_or(0);
  if (index == 0) {
    table.fail(
        fmt::format("{} is the first column; put the time first, and the values after it", in_quotes(column.name)));
  }
  // A column of row numbers, as pandas and R write it, would pass for a time.
  if (table.names()[0].empty()) table.fail("the first column has no name; put the time first, and name it");

  std::vector<Series::Row> rows;
  while (table.next()) {
    const double time = table.number(0, "the time") * column.time_unit;
    if (!rows.empty() && time < rows.back().time) {
      table.fail(fmt::format("the time falls to {}; sort the rows by time, in the first column", table.cells()[0]));
    }
    const double written = table.number(index, column.name);
    const auto value = column.range.admit(written, column.temperature_unit);
    if (!value) {
      table.fail(fmt::format("{} is {}; {}", excerpt(column.name), written,
                             column.range.remedy(written, column.temperature_unit)));
    }
    rows.push_back({time, *value});
  }
  if (rows.empty()) table.fail("there are no rows below the header; export the file again");
  return rows;
}

}  // namespace voxheat
