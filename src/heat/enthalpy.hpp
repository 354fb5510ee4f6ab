#pragma once

#include <optional>
#include <vector>

#include "voxheat/case.hpp"

namespace voxheat {

/// The heat in one voxel of a material against its temperature, latent heat included. Its slope, the capacity, is
/// linear in pieces. Changes of temperature are kept apart from the temperature itself, whose rounding would swamp
/// them.
class Enthalpy {
 public:
  /// `sensible` is in J/(m3 K), `volume` in m3.
  Enthalpy(const Table& sensible, const std::optional<Melting>& melting, double volume);

  [[nodiscard]] bool is_linear() const { return pieces_.size() == 1; }
  /// J/K, without latent heat.
  [[nodiscard]] double smallest_capacity() const { return smallest_capacity_; }
  [[nodiscard]] const std::optional<Melting>& melting() const { return melting_; }
  [[nodiscard]] double liquid_fraction(double temperature) const;

  /// J above 0 K.
  [[nodiscard]] double heat(double temperature) const { return piece_at(temperature).heat(temperature); }
  /// J/K
  [[nodiscard]] double capacity(double temperature) const { return piece_at(temperature).capacity(temperature); }

  /// Whether the capacity is the same all the way between two temperatures.
  [[nodiscard]] bool is_straight(double from, double to) const {
    const Piece& piece = piece_at(from);
    return piece.slope == 0 && piece.holds(to);
  }

  /// The joules that change `temperature` by `change`.
  [[nodiscard]] double gain(double temperature, double change) const {
    const Piece& piece = piece_at(temperature);
    if (!piece.holds(temperature + change)) return heat(temperature + change) - piece.heat(temperature);
    return change * (piece.capacity(temperature) + 0.5 * piece.slope * change);
  }

  /// The change of `temperature` that `joules` make.
  [[nodiscard]] double warming(double temperature, double joules) const;

 private:
  struct Piece {
    double from;
    double to;
    double base;  ///< The temperature at which the next two hold.
    double base_heat;
    double base_capacity;
    double slope;

    [[nodiscard]] bool holds(double temperature) const { return temperature >= from && temperature < to; }
    [[nodiscard]] double capacity(double temperature) const { return base_capacity + slope * (temperature - base); }
    [[nodiscard]] double heat(double temperature) const {
      return base_heat + (temperature - base) * (base_capacity + 0.5 * slope * (temperature - base));
    }
    [[nodiscard]] double warming(double temperature, double joules) const;
  };

  [[nodiscard]] const Piece& piece_at(double temperature) const {
    if (temperature < pieces_.front().to) return pieces_.front();
    const Piece* piece = pieces_.data();
    for (std::size_t count = pieces_.size(); count > 1; count -= count / 2) {
      if (piece[count / 2].from <= temperature) piece += count / 2;
    }
    return *piece;
  }

  std::vector<Piece> pieces_;
  std::optional<Melting> melting_;
  double smallest_capacity_;
};

}  // namespace voxheat
