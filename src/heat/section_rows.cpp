#include "heat/section_rows.hpp"

#include "heat/lanes.hpp"

namespace voxheat {
namespace {

bool has_nonlinear_heat(const Physics& physics, const SectionRecord& record) {
  return record.activity->nonlinear && !physics.steady &&
         !std::ranges::all_of(record.material().values(), [&](Code code) { return physics.has_linear_heat(code); });
}

/// Calls `visit(voxel, enthalpy, temperature, iterate)` for the voxels whose heat is not linear in their temperature.
template <class Visit>
void for_each_nonlinear(const Physics& physics, const SectionRecord& record, Visit&& visit) {
  if (!has_nonlinear_heat(physics, record)) return;
  std::array<const Enthalpy*, section_voxels> enthalpy;
  record.material().map(enthalpy,
                        [&](Code code) { return physics.has_linear_heat(code) ? nullptr : &physics.enthalpy(code); });
  Field scratch;
  Field iterate_scratch;
  const auto temperature = record.layers->temperature.view(scratch);
  const auto iterate = record.activity->iterate.view(iterate_scratch);
  for (int voxel = 0; voxel < section_voxels; ++voxel) {
    if (enthalpy[voxel]) visit(voxel, *enthalpy[voxel], temperature[voxel], iterate[voxel]);
  }
}

/// The change about which a face is linearized.
double tangent_point(const Physics& physics, const Activity& activity, const Exposure& exposure) {
  return physics.ambient(exposure.boundary).emissivity > 0 ? activity.iterate[exposure.voxel] : 0;
}

/// Adds the boundaries to the diagonal of the rows that `is_fresh` names, and sums all of them into `wall`.
template <class IsFresh>
void add_walls(const Physics& physics, const SectionRecord& record, RowBlock& rows, IsFresh&& is_fresh) {
  const Activity& activity = *record.activity;
  const Stencil stencil = record.stencil(physics);
  rows.wall.fill(0);
  for (const Exposure& exposure : activity.exposures) {
    if (activity.left_out[exposure.voxel]) continue;
    const Surface surface = stencil.surface(exposure, tangent_point(physics, activity, exposure));
    if (is_fresh(exposure.voxel)) rows.own[exposure.voxel] += surface.conductance;
    rows.wall[wall_cell(exposure.voxel)] += static_cast<float>(surface.conductance * surface.solid_share);
  }
}

void write_diagonal(const Physics& physics, const SectionRecord& record, double per_second, RowBlock& rows) {
  record.material().map(rows.own, [&](Code code) { return physics.capacity(code) * per_second; });
  for_each_nonlinear(physics, record, [&](int voxel, const Enthalpy& enthalpy, double temperature, double iterate) {
    rows.own[voxel] = enthalpy.capacity(temperature + iterate) * per_second;
  });
  if (!record.layers->resilience.is_all(0)) {
    const Field resilience = record.layers->resilience.expanded();
    for (int voxel = 0; voxel < section_voxels; ++voxel) rows.own[voxel] += physics.pull * resilience[voxel];
  }
  add_walls(physics, record, rows, [](int /*voxel*/) { return true; });
  for (const VoxelTerm& term : record.activity->links) rows.own[term.voxel] += term.conductance;
}

void write_stamped(const Physics& physics, const SectionRecord& record, double per_second, RowBlock& rows) {
  const Staleness& stale = record.activity->stale;
  const Stencil stencil = record.stencil(physics);
  for (int voxel = 0; voxel < section_voxels; ++voxel) {
    if (!stale.stamps[voxel]) continue;
    if (!stale.links) stencil.write_links_of(voxel, rows);
    rows.own[voxel] =
        physics.capacity(record.material()[voxel]) * per_second + physics.pull * record.layers->resilience[voxel];
  }
  if (!stale.diagonal) add_walls(physics, record, rows, [&](int voxel) { return stale.stamps[voxel]; });
}

// Such voxels make up whole pieces of solid, so each of their links is to another of them.
void leave_out(const Layer<std::uint8_t>& left_out, RowBlock& rows) {
  for (int voxel = 0; voxel < section_voxels; ++voxel) {
    if (!left_out[voxel]) continue;
    rows.own[voxel] = 0;
    for (int face = 0; face < face_count; ++face) {
      if (is_high(face)) rows.inner[axis_of(face)][voxel] = 0;
      if (lies_on(face, voxel)) rows.outer[face][face_spot(face, voxel)] = 0;
    }
  }
}

}  // namespace

void write_rows(const Physics& physics, SectionRecord& record, double per_second, RowBlock& rows) {
  Activity& activity = *record.activity;
  Staleness& stale = activity.stale;
  stale.diagonal = stale.diagonal || stale.links || activity.nonlinear || !activity.links.empty();
  if (stale.links) record.stencil(physics).write_links(rows);
  if (stale.stamps.any()) write_stamped(physics, record, per_second, rows);
  if (stale.diagonal) write_diagonal(physics, record, per_second, rows);
  if (!activity.left_out.is_all(0)) leave_out(activity.left_out, rows);
  stale = {false, false};
  // A link toward the high side stands in for the one toward the low side, which is near enough for a scale.
  activity.diagonal_squares = sum_of([&](int voxel) {
    const double diagonal =
        rows.own[voxel] + 2.0 * (rows.inner[0][voxel] + rows.inner[1][voxel] + rows.inner[2][voxel]);
    return diagonal * diagonal;
  });
}

RhsSquares write_rhs(const Physics& physics, const SectionRecord& record, double per_second, const RowBlock& rows,
                     Values rhs) {
  const Activity& activity = *record.activity;
  const Stencil stencil = record.stencil(physics);
  Field scratch;
  const auto temperature = record.layers->temperature.view(scratch);
  link_inflow(rows, temperature, activity.around.temperature, rhs);
  const double temperature_squares = sum_of([&](int voxel) { return temperature[voxel] * temperature[voxel]; });
  stencil.add_resilience(rhs);
  for (const Exposure& exposure : activity.exposures) {
    const double iterate = tangent_point(physics, activity, exposure);
    const Surface surface = stencil.surface(exposure, iterate);
    rhs[exposure.voxel] += surface.inflow + surface.conductance * iterate;
  }
  for (const VoxelTerm& term : activity.links) {
    rhs[term.voxel] += term.conductance * (term.temperature - temperature[term.voxel]);
  }
  const auto add = [&](const Layer<double>& layer, double factor) {
    const auto values = layer.view(scratch);
    for (int voxel = 0; voxel < section_voxels; ++voxel) rhs[voxel] += factor * values[voxel];
  };
  if (activity.powered) add(activity.watts, 1);
  if (!activity.owed.is_all(0)) add(activity.owed, per_second);
  for (int voxel = 0; !activity.left_out.is_all(0) && voxel < section_voxels; ++voxel) {
    if (activity.left_out[voxel]) rhs[voxel] = 0;
  }

  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  const RhsSquares squares{sum_of([&](int voxel) { return rhs[voxel] * rhs[voxel]; }),
                           epsilon * epsilon * activity.diagonal_squares * temperature_squares / section_voxels};
  // What the tangent misses of the gain in enthalpy.
  for_each_nonlinear(physics, record, [&](int voxel, const Enthalpy& enthalpy, double start, double iterate) {
    rhs[voxel] -= (enthalpy.gain(start, iterate) - enthalpy.capacity(start + iterate) * iterate) * per_second;
  });
  return squares;
}

void relinearize(const Physics& physics, SectionRecord& record, Values change) {
  Activity& activity = *record.activity;
  bool bent = std::ranges::any_of(
      activity.exposures, [&](const Exposure& exposure) { return physics.ambient(exposure.boundary).emissivity > 0; });
  for_each_nonlinear(physics, record, [&](int voxel, const Enthalpy& enthalpy, double temperature, double iterate) {
    const double capacity = enthalpy.capacity(temperature + iterate);
    if (enthalpy.is_straight(temperature + iterate, temperature + change[voxel])) return;
    change[voxel] = iterate + enthalpy.warming(temperature + iterate, capacity * (change[voxel] - iterate));
    bent = true;
  });
  std::ranges::copy(change, activity.iterate.dense().begin());
  activity.stale.diagonal = activity.stale.diagonal || bent;
}

}  // namespace voxheat
