// Values that vary with time or with temperature.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "input/keys.hpp"
#include "input/parts.hpp"
#include "input/series_file.hpp"

namespace voxheat {
namespace {

enum class Beyond { error, hold, repeat };

void check_reach(const Value& value, const Series& series, Span used) {
  const Time& time = value.reading().result.description.time;
  if (time.steady) return;
  // A temperature is first read at the end of the first step.
  const double from = value.key().range.temperature ? std::min(time.step, time.end) : std::max(used.from, 0.0);
  const double to = std::min(used.to, time.end);
  const double slack = 1e-9 * time.step + 1e-15 * time.end;
  const double first = series.rows().front().time;
  const double last = series.rows().back().time;
  if (from <= to && (first > from + slack || last < to - slack)) {
    value.fail(
        fmt::format("runs from {} s to {} s, but the run needs it from {} s to {} s; check time_unit, shorten "
                    "the run, or add beyond = \"hold\" or \"repeat\"",
                    first, last, from, to));
  }
}

Series read_from_file(const Value& value, Span used) {
  constexpr std::array<double, 4> seconds_in{1, 60, 3600, 86400};
  const auto& k = declared().series_file;
  const Entry entry = value.table(k);
  const auto beyond = entry[k.beyond].choice<Beyond>();
  const std::string name = entry[k.column].text();
  const SeriesColumn column{name, value.key().range, value.reading().result.description.temperature_unit,
                            seconds_in[entry[k.time_unit].choice<std::size_t>()]};
  Series series(read_series_file(entry[k.file].file(), column),
                beyond == Beyond::repeat ? Series::Beyond::repeat : Series::Beyond::hold);
  if (beyond == Beyond::error) check_reach(value, series, used);
  return series;
}

}  // namespace

std::vector<Series> read_series_list(const Value& value, std::size_t count) {
  const Range seconds = accepted::any("seconds");
  std::vector<std::vector<Series::Row>> columns(count);
  for (const Value& row : value.items()) {
    if (count == 1 && (!row.is_list() || row.items().size() != 2)) row.reject("give a list [[time, value], ...]");
    const auto cells = row.items(count + 1);
    const double time = cells[0].number(seconds);
    if (!columns[0].empty() && time < columns[0].back().time) row.reject("sort the rows so that the time never falls");
    for (std::size_t i = 0; i < count; ++i) columns[i].push_back({time, cells[i + 1].number()});
  }
  std::vector<Series> series;
  series.reserve(count);
  for (auto& rows : columns) series.emplace_back(std::move(rows));
  return series;
}

Series read_series(const Value& value, Span used) {
  Series series = value.is_table()  ? read_from_file(value, used)
                  : value.is_list() ? read_series_list(value, 1).front()
                                    : value.number();
  if (value.reading().result.description.time.steady && series.varies()) {
    value.fail("varies with time, which a steady run does not have; give one number");
  }
  return series;
}

Table read_property(const Value& value, double factor) {
  if (!value.is_list()) return factor * value.number();
  const Range temperature = accepted::temperature();
  std::vector<Table::Row> rows;
  for (const Value& row : value.items()) {
    const auto cells = row.items(2);
    const double kelvin = cells[0].number(temperature);
    if (!rows.empty() && kelvin <= rows.back().time) row.reject("the temperatures must rise from row to row");
    rows.push_back({kelvin, factor * cells[1].number()});
  }
  return Table(std::move(rows));
}

}  // namespace voxheat
