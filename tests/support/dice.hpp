#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "voxheat/shapes.hpp"

namespace voxheat {

/// Seeded random numbers, the same on every rank and with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  /// Even in the logarithm.
  double scale(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
  int below(int count) { return static_cast<int>(engine_() % count); }
  Point point(double low, double high) { return {between(low, high), between(low, high), between(low, high)}; }
  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace voxheat
