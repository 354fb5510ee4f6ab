#pragma once

#include <cstdint>
#include <span>

#include "voxheat/shapes.hpp"

namespace voxheat {

/// A 3-D image that is read a piece at a time, so that no rank holds all of it.
class ImageSource {
 public:
  virtual ~ImageSource() = default;
  /// Columns, rows and pages.
  [[nodiscard]] virtual Voxel size() const = 0;
  /// Fills `values` with the pixels of `box`, x fastest. The box lies inside the image, and successive boxes
  /// mostly rise in z. Throws InputError if the image is damaged.
  virtual void read(const VoxelBox& box, std::span<std::int64_t> values) const = 0;
  /// Drops whatever was kept to make the next read quick.
  virtual void release() const {}
};

}  // namespace voxheat
