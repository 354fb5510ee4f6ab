#include "cli/phases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/labels.hpp"
#include "input/limits.hpp"
#include "input/words.hpp"

namespace voxheat {
namespace {

Phase parse_phase(std::string_view option) {
  const std::string where = "--phase " + excerpt(option);
  const std::size_t equals = option.find('=');
  if (equals == std::string_view::npos) throw InputError(where, "this is not VALUES=K; write it like 0-89=0.0257");
  const std::string name(trimmed(option.substr(0, equals)));
  if (option.find(',', equals) != std::string_view::npos) {
    throw InputError(where, "a comma may mark decimals or thousands; write the number like 1500 or 1.5");
  }
  const double k = parse_number(trimmed(option.substr(equals + 1))).value_or(-1);
  if (k != 0 && !(k >= limits::smallest_positive && k <= limits::largest_number)) {
    throw InputError(where, fmt::format("{} is not a conductivity; give 0 or a positive number of W/(m K)",
                                        in_quotes(option.substr(equals + 1))));
  }
  return {name, parse_label(name, name, where), k};
}

/// Rising values, with runs joined: "0, 85-90, 255".
std::string list_of_values(std::span<const ValueCount> counts) {
  constexpr std::size_t most_runs = 12;
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < counts.size(); first = ++last) {
    if (runs.size() == most_runs) {
      return fmt::format("{} and {} more up to {}", fmt::join(runs, ", "), counts.size() - first, counts.back().value);
    }
    while (last + 1 < counts.size() && counts[last + 1].value == counts[last].value + 1) ++last;
    runs.push_back(first == last ? fmt::format("{}", counts[first].value)
                                 : fmt::format("{}-{}", counts[first].value, counts[last].value));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

}  // namespace

std::vector<Phase> parse_phases(std::span<const std::string> options) {
  if (options.size() + 2 > limits::fills) {
    throw InputError("--phase", fmt::format("there are {} phases; give at most {}", options.size(), limits::fills - 2));
  }
  std::vector<Phase> phases;
  std::vector<Label> labels;
  for (const std::string& option : options) labels.push_back(phases.emplace_back(parse_phase(option)).values);
  check_disjoint(labels, "--phase");
  return phases;
}

void count_pixels(std::span<Phase> phases, std::span<const ValueCount> histogram, const std::string& image) {
  std::vector<ValueCount> unnamed;
  for (const ValueCount& count : histogram) {
    const auto phase = std::ranges::find_if(
        phases, [&](const Phase& one) { return one.values.first <= count.value && count.value <= one.values.last; });
    if (phase == phases.end()) {
      unnamed.push_back(count);
    } else {
      phase->pixels += count.pixels;
    }
  }
  if (unnamed.empty()) return;
  throw InputError(image, fmt::format("the image has the values {}, and no phase names {}; give each value a "
                                      "conductivity with --phase VALUES=K",
                                      list_of_values(histogram), phases.empty() ? "them" : list_of_values(unnamed)));
}

}  // namespace voxheat
