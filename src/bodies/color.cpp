#include <algorithm>
#include <cmath>

#include "voxheat/bodies.hpp"

namespace voxheat {
namespace {

struct Stop {
  double kelvin;
  Color color;
};

constexpr std::array<Stop, 6> stops{{{73, {0, 0, 1}},
                                     {283, {0, 1, 1}},
                                     {303, {1, 1, 0}},
                                     {323, {1, 0.27, 0}},
                                     {473, {1, 0, 0}},
                                     {1273, {0.82, 0, 0.41}}}};

}  // namespace

Color temperature_color(double kelvin) {
  const auto* above = std::ranges::upper_bound(stops, kelvin, {}, &Stop::kelvin);
  if (above == stops.begin()) return stops.front().color;
  if (above == stops.end()) return stops.back().color;
  const Stop& below = above[-1];
  const double share = (kelvin - below.kelvin) / (above->kelvin - below.kelvin);
  Color color{};
  for (int channel = 0; channel < 3; ++channel) {
    color[channel] = std::lerp(below.color[channel], above->color[channel], share);
  }
  return color;
}

}  // namespace voxheat
