#pragma once

#include <array>
#include <cstdint>

#include "bodies/particle.hpp"

namespace voxheat {

/// The spheres of an Air, made one at a time.
class Lattice {
 public:
  /// `number` tells it from the other lattices. Throws InputError for a value that is not valid.
  Lattice(const Air& air, std::size_t number);

  [[nodiscard]] std::int64_t size() const { return shape_[0] * shape_[1] * shape_[2]; }
  /// Sites run x fastest.
  [[nodiscard]] Particle sphere(std::int64_t site) const;

 private:
  const Air* air_;
  std::size_t number_;
  std::array<std::int64_t, 3> shape_;
  double spacing_;
};

}  // namespace voxheat
