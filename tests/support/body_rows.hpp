#pragma once

#include <vector>

#include "voxheat/bodies.hpp"

namespace voxheat {

/// A body list whose rows are made on demand.
class BodyRows : public BodyList {
 public:
  BodyRows(std::size_t count, std::function<Body(std::size_t)> row) : count_(count), row_(std::move(row)) {}
  explicit BodyRows(const std::vector<Body>& rows)
      : BodyRows(rows.size(), [rows](std::size_t number) { return rows[number]; }) {}

  void read(int part, int parts, const std::function<void(const Body&)>& take) const override {
    for (std::size_t row = count_ * part / parts; row < count_ * (part + 1) / parts; ++row) take(row_(row));
  }

 private:
  std::size_t count_;
  std::function<Body(std::size_t)> row_;
};

}  // namespace voxheat
