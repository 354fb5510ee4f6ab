#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace voxheat::solver {
namespace {

Voxel beyond(Voxel voxel, int face) {
  voxel[axis_of(face)] += is_high(face) ? 1 : -1;
  return voxel;
}

double posed(const Model& model, const Voxel& voxel, double size) {
  return model.is_solid(voxel) ? size * (noise(voxel, 77) - 0.3) : 0;
}

std::vector<SectionKey> without(const std::vector<SectionKey>& keys, const std::vector<SectionKey>& others) {
  std::vector<SectionKey> rest;
  std::ranges::set_difference(keys, others, std::back_inserter(rest));
  return rest;
}

}  // namespace

double noise(const Voxel& voxel, std::uint64_t seed) {
  std::uint64_t hash = seed;
  for (const auto part : voxel) {
    hash = (hash + static_cast<std::uint64_t>(part) + 1) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9;
    hash ^= hash >> 29;
  }
  return static_cast<double>(hash >> 11) * 0x1p-53;
}

std::vector<SectionKey> sections_in(const VoxelBox& box) {
  std::vector<SectionKey> keys;
  for_each_section(box, [&](SectionKey key) { keys.push_back(key); });
  sort_unique(keys);
  return keys;
}

double Model::link(const Voxel& voxel, int face) const {
  const Voxel next = beyond(voxel, face);
  if (!contains(box, voxel) || !contains(box, next)) return 0;
  const double a = conductivity(voxel);
  const double b = conductivity(next);
  return a * b == 0 ? 0 : static_cast<float>(2 * (a * b) / (a + b) * axis_weight[axis_of(face)]);
}

double Model::wall(const Voxel& voxel) const {
  return has_wall && voxel[0] == box.low[0] && is_solid(voxel) ? 2 * conductivity(voxel) * axis_weight[0] : 0;
}

double Model::own(const Voxel& voxel) const { return is_solid(voxel) ? capacity + wall(voxel) : 0; }

void Model::write(SectionKey key, RowBlock& rows) {
  rows = {};
  for (int index = 0; index < section_voxels; ++index) {
    const Voxel voxel = voxel_of(key, index);
    if (!is_solid(voxel)) continue;
    rows.own[index] = own(voxel);
    rows.wall[wall_cell(index)] += static_cast<float>(wall(voxel));
    for (int face = 0; face < face_count; ++face) {
      if (lies_on(face, index)) {
        rows.outer[face][face_spot(face, index)] = static_cast<float>(link(voxel, face));
      } else if (is_high(face)) {
        rows.inner[axis_of(face)][index] = static_cast<float>(link(voxel, face));
      }
    }
  }
}

Model mixed_model(const VoxelBox& box, double share) {
  Model model(box);
  model.conductivity = [=](const Voxel& voxel) { return noise(voxel, 11) < share ? 15000 : 1; };
  return model;
}

Model random_model(const VoxelBox& box, std::uint64_t seed, double contrast, double capacity) {
  Model model(box);
  model.conductivity = [seed, decades = std::log2(contrast)](const Voxel& voxel) {
    const double draw = noise(voxel, seed);
    return draw < 0.1 ? 0 : std::exp2(decades * (draw - 0.1) / 0.9);
  };
  model.capacity = capacity;
  return model;
}

void Bench::update(Model& model, const std::vector<SectionKey>& awake, const std::vector<SectionKey>& dirty) {
  directory_ = {awake, Partition(awake, comm_.size())};
  const auto share = directory_.partition.share(awake, comm_.rank());
  const std::vector<SectionKey> before = std::exchange(mine_, {share.begin(), share.end()});
  const auto added = without(mine_, before);
  const auto kept = without(mine_, added);
  system_.update(directory_, {added, without(before, mine_), without(kept, without(kept, dirty))}, model);
}

void Bench::pose(const Model& model, double size) {
  size_ = size;
  for (const SectionKey key : mine_) {
    const Values rhs = system_.rhs(system_.slot(key));
    for (int index = 0; index < section_voxels; ++index) rhs[index] = posed(model, voxel_of(key, index), size);
    std::ranges::fill(system_.solution(system_.slot(key)), 0);
  }
}

Solution Bench::solution() {
  std::vector<double> values;
  for (const SectionKey key : mine_) std::ranges::copy(system_.solution(system_.slot(key)), std::back_inserter(values));
  values = comm_.all_gather(values);
  Solution all;
  for (std::size_t i = 0; i < directory_.awake.size(); ++i) {
    std::copy_n(&values[i * section_voxels], section_voxels, all[directory_.awake[i]].begin());
  }
  return all;
}

double Bench::true_residual(const Model& model) {
  const Solution all = solution();
  const auto x = [&](const Voxel& voxel) {
    const auto found = all.find(section_of(voxel));
    return found == all.end() ? 0 : found->second[index_of(voxel)];
  };
  std::array<ExactSum, 2> squares;
  for (const SectionKey key : mine_) {
    for (int index = 0; index < section_voxels; ++index) {
      const Voxel voxel = voxel_of(key, index);
      const double b = posed(model, voxel, size_);
      const double center = x(voxel);
      double residual = b - model.own(voxel) * center;
      for (int face = 0; face < face_count; ++face) {
        const double link = model.link(voxel, face);
        if (link != 0) residual -= link * (center - x(beyond(voxel, face)));
      }
      squares[0].add(residual * residual);
      squares[1].add(b * b);
    }
  }
  return std::sqrt(comm_.sum(squares[0]) / comm_.sum(squares[1]));
}

double relative_difference(const Solution& a, const Solution& b) {
  double largest = 0;
  double difference = 0;
  for (const auto& [key, values] : a) {
    const auto& others = b.at(key);
    for (int index = 0; index < section_voxels; ++index) {
      if (std::isnan(values[index] - others[index])) return INFINITY;
      largest = std::max(largest, std::abs(values[index]));
      difference = std::max(difference, std::abs(values[index] - others[index]));
    }
  }
  return difference / largest;
}

}  // namespace voxheat::solver
