#include "solver/multigrid.hpp"
#include <cstdlib>

namespace voxheat::solver {
namespace {
double knob(const char* name, double fallback) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : fallback;
}

// Sweeps alone solve a level on which no diagonal owes more than this share to its links.
const double easy_coupling = knob("K_EASY", 0.8);
// A world is 2^24 voxels wide at most, so this level has one cell.
constexpr int deepest_level = 24;

// Below these levels the number of visits stops doubling, so messages grow only with the logarithm of the size.
const int doubled_levels = knob("K_W", 3);
const float kc = knob("K_C", 1), kt = knob("K_T", 1);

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
  ExactSum product;
  run_cycle(fine_, r, scale, cycle, &product);
  return product;
}

template <class Real>
void Multigrid::run_cycle(Smoother<Real>& smoother, const Field<Real>& b, Real scale, Cycle cycle, ExactSum* product) {
  const int level = smoother.blocks().level();
  const bool has_coarser = level < depth_;
  smoother.descend(b, scale, has_coarser);
  if (has_coarser) {
    CoarseLevel& coarser = coarse_[level];
    coarser.gather(smoother);
    solve_coarse(coarser, cycle);
    coarser.scatter(smoother);
  }
  smoother.ascend(b, scale, has_coarser, product);
}

void Multigrid::solve_coarse(CoarseLevel& level, Cycle cycle) {
  Smoother<float>& smoother = level.smoother();
  run_cycle(smoother, level.rhs(), 1.0F, cycle, nullptr);
  if (cycle == Cycle::v || smoother.blocks().level() > std::min(doubled_levels, depth_ - 1)) return;
  // With B for one cycle, two make B (2 b - A B b). Written so, the first result need not be kept.
  smoother.multiply_add(-kc * kt, 2 * kc, level.rhs());
  run_cycle(smoother, level.rhs(), 1.0F, cycle, nullptr);
}

}  // namespace voxheat::solver
