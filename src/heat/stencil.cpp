#include "heat/stencil.hpp"

#include "heat/lanes.hpp"

namespace voxheat {
namespace {

// Two half voxels in series: the poorer conductor limits the flow. The order of the two changes no bit.
float link(double a, double b, double shape_factor) {
  return static_cast<float>(2 * shape_factor * (a * b) / std::max(a + b, std::numeric_limits<double>::min()));
}

float outer_link(const Stencil& stencil, int face, int spot, double conductivity) {
  const Surroundings& around = stencil.around;
  const double beyond = stencil.physics.legend.conductivity(around.material[face][spot], around.conduction[face][spot],
                                                            axis_of(face), around.temperature[face][spot]);
  return link(conductivity, beyond, stencil.physics.shape_factor(axis_of(face)));
}

template <std::size_t Size, class Test>
bool any_code(const Layer<Code, Size>& layer, Test&& test) {
  return std::ranges::any_of(layer.values(), test);
}

void resilience_watts(const Stencil& stencil, Field& watts) {
  Field scratch;
  Field target_scratch;
  const auto temperature = stencil.section.temperature.view(scratch);
  const auto target = stencil.section.default_temperature.view(target_scratch);
  stencil.section.resilience.map(watts, [&](double resilience) { return stencil.physics.pull * resilience; });
  for (int voxel = 0; voxel < section_voxels; ++voxel) watts[voxel] *= target[voxel] - temperature[voxel];
}

}  // namespace

bool Stencil::links_vary() const {
  const auto varies = [&](Code code) { return physics.legend.conductivity_varies(code); };
  return any_code(section.material, varies) ||
         std::ranges::any_of(around.material, [&](const auto& sheet) { return any_code(sheet, varies); });
}

void Stencil::write_links(RowBlock& rows) const {
  const bool asks = std::ranges::count(section.conduction.values(), ask_material) > 0;
  const bool per_axis = any_code(section.material, [&](Code code) {
    return physics.legend.conduction(code) == ask_material && !physics.legend.conductivity_varies(code);
  });
  Field k = section.conduction.expanded();
  for (int axis = 0; axis < 3; ++axis) {
    if (asks && (axis == 0 || per_axis)) {
      for (int voxel = 0; voxel < section_voxels; ++voxel) k[voxel] = conductivity(voxel, axis);
    }
    const int stride = axis_stride[axis];
    const double factor = physics.shape_factor(axis);
    auto& inner = rows.inner[axis];
    for (int voxel = 0; voxel < section_voxels - stride; ++voxel)
      inner[voxel] = link(k[voxel], k[voxel + stride], factor);
    for (int spot = 0; spot < face_voxels; ++spot) inner[face_voxel(2 * axis + 1, spot)] = 0;
    for (const int face : {2 * axis, 2 * axis + 1}) {
      for (int spot = 0; spot < face_voxels; ++spot) {
        rows.outer[face][spot] = outer_link(*this, face, spot, k[face_voxel(face, spot)]);
      }
    }
  }
}

void Stencil::write_links_of(int voxel, RowBlock& rows) const {
  for (int face = 0; face < face_count; ++face) {
    const int axis = axis_of(face);
    if (lies_on(face, voxel)) {
      const int spot = face_spot(face, voxel);
      rows.outer[face][spot] = outer_link(*this, face, spot, conductivity(voxel, axis));
    } else {
      const int next = voxel + stride_to(face);
      rows.inner[axis][std::min(voxel, next)] =
          link(conductivity(voxel, axis), conductivity(next, axis), physics.shape_factor(axis));
    }
  }
}

void Stencil::find_exposures(std::vector<Exposure>& exposures) const {
  exposures.clear();
  const Legend& legend = physics.legend;
  const auto is_boundary = [&](Code code) { return legend.is_boundary(code); };
  const auto material = section.material.expanded();
  const auto look = [&](int voxel, int face, Code other) {
    if (!is_boundary(other) || !legend.is_solid(material[voxel])) return;
    exposures.push_back({static_cast<std::uint16_t>(voxel), static_cast<std::uint16_t>(face), other});
  };
  for (int face = 0; face < face_count; ++face) {
    if (!any_code(around.material[face], is_boundary)) continue;
    for (int spot = 0; spot < face_voxels; ++spot) look(face_voxel(face, spot), face, around.material[face][spot]);
  }
  if (any_code(section.material, is_boundary)) {
    for (int voxel = 0; voxel < section_voxels; ++voxel) {
      for (int face = 0; face < face_count && legend.is_solid(material[voxel]); ++face) {
        if (!lies_on(face, voxel)) look(voxel, face, material[voxel + stride_to(face)]);
      }
    }
  }
  std::ranges::sort(exposures, {},
                    [](const Exposure& exposure) { return exposure.voxel * face_count + exposure.face; });
}

void Stencil::tally(std::span<const Exposure> exposures, std::span<const double> change,
                    std::vector<BoundaryTally>& tallies) const {
  tallies.clear();
  for (const Exposure& exposure : exposures) {
    const int boundary = Legend::boundary_index(exposure.boundary);
    const auto found = std::ranges::find(tallies, boundary, &BoundaryTally::boundary);
    BoundaryTally& tally = found != tallies.end() ? *found : tallies.emplace_back(BoundaryTally{boundary});
    const Surface face = surface(exposure, change.empty() ? 0 : change[exposure.voxel]);
    ++tally.faces[axis_of(exposure.face)];
    tally.inflow += face.inflow;
    tally.coldest = std::min(tally.coldest, face.temperature);
    tally.hottest = std::max(tally.hottest, face.temperature);
  }
}

double Stencil::add_resilience(Values inflow) const {
  if (!is_resilient()) return 0;
  Field watts;
  resilience_watts(*this, watts);
  for (int voxel = 0; voxel < section_voxels; ++voxel) inflow[voxel] += watts[voxel];
  return sum_of([&](int voxel) { return watts[voxel]; });
}

double Stencil::resilience_inflow() const {
  if (!is_resilient()) return 0;
  Field watts;
  resilience_watts(*this, watts);
  return sum_of([&](int voxel) { return watts[voxel]; });
}

}  // namespace voxheat
