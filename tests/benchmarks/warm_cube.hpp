#pragma once

#include <mpi.h>

#include <algorithm>
#include <vector>

#include "voxheat/case.hpp"

namespace voxheat {

/// A steel cube of 1 mm voxels that is warmed through three of its sides. All of it is awake, and changes everywhere.
inline Case warm_cube(int edge) {
  Case cube;
  cube.world = World{.spacing = {1e-3, 1e-3, 1e-3}, .size = {edge, edge, edge}, .fill = "steel"};
  cube.world->sides = {"oven", "void", "oven", "void", "oven", "void"};
  cube.materials.push_back({.name = "steel", .conductivity = 50.0, .heat_capacity = 4e6});
  cube.boundaries.push_back({.name = "oven", .temperature = 600.0});
  cube.time = {.step = 1, .end = 1e6};
  cube.sleep_threshold = 0;
  return cube;
}

/// Wall seconds, from when all ranks are ready until all are done.
template <class Work>
double seconds_of(Work&& work) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Wtime() - start;
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace voxheat
