#include "solver/multigrid.hpp"
#include <algorithm>

namespace voxheat::solver {
namespace {

// Sweeps alone solve a level on which no diagonal owes more than this share to its links.
constexpr double easy_coupling = 0.8;
// A world is 2^24 voxels wide at most, so this level has one cell.
constexpr int deepest_level = 24;

// Below these levels the number of visits stops doubling, so messages grow only with the logarithm of the size.
constexpr int doubled_levels = 3;
// Where conductors and insulators mix, a cycle corrects too little. This saves about a tenth of the iterations there.
constexpr float overcorrection = 1.15F;

}  // namespace

void Multigrid::reshape() {
  fine_.reshape();
  for (CoarseLevel& level : coarse_) level.mark_reshaped();
}

void Multigrid::update(const Directory& directory) {
  depth_ = 0;
  for (float coupling = fine_.coupling(); depth_ < deepest_level && comm_.max(coupling) > easy_coupling; ++depth_) {
    if (std::ssize(coarse_) == depth_) coarse_.emplace_back(comm_, depth_ + 1);
    CoarseLevel& level = coarse_[depth_];
    if (depth_ == 0) {
      level.update(directory, fine_);
    } else {
      level.update(directory, coarse_[depth_ - 1].smoother());
    }
    coupling = level.smoother().coupling();
  }
}

ExactSum Multigrid::apply(const Field<double>& r, double scale, Cycle cycle) {
  return run_cycle(fine_, r, scale, cycle);
}

template <class Real>
ExactSum Multigrid::run_cycle(Smoother<Real>& smoother, const Field<Real>& b, Real scale, Cycle cycle) {
  const int level = smoother.blocks().level();
  if (level == depth_) return smoother.descend_and_ascend(b, scale);
  CoarseLevel& coarser = coarse_[level];
  smoother.descend(b, scale);
  coarser.gather(smoother);
  solve_coarse(coarser, cycle);
  coarser.scatter(smoother);
  return smoother.ascend(b, scale);
}

void Multigrid::solve_coarse(CoarseLevel& level, Cycle cycle) {
  Smoother<float>& smoother = level.smoother();
  run_cycle(smoother, level.rhs(), 1.0F, cycle);
  if (cycle == Cycle::v || smoother.blocks().level() > std::min(doubled_levels, depth_ - 1)) return;
  // With B for one cycle, two make B (2 b - A B b). Written so, the first result need not be kept.
  smoother.multiply_add(-overcorrection, 2 * overcorrection, level.rhs());
  run_cycle(smoother, level.rhs(), 1.0F, cycle);
}

}  // namespace voxheat::solver
