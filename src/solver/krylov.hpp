#pragma once

#include <petscksp.h>

#include "solver/linear_system.hpp"
#include "solver/petsc.hpp"

namespace voxheat::solver {

/// PETSc's KSP, which stops at a Goal. It is CG unless the user's options choose otherwise. All calls are collective.
class Krylov {
 public:
  /// `preconditioner` is the default, which the options may replace as well.
  Krylov(const Comm& comm, PCType preconditioner);

  [[nodiscard]] KSP ksp() const { return ksp_.get(); }
  [[nodiscard]] PC pc() const;
  [[nodiscard]] bool is(KSPType type) const;

  /// Improves `x`, or overwrites it if the KSP takes no guess.
  [[nodiscard]] SolveReport solve(Vec b, Vec x, const Goal& goal);

 private:
  static PetscErrorCode judge(KSP ksp, PetscInt iteration, PetscReal norm, KSPConvergedReason* reason, void* krylov);

  Owned<KSP, KSPDestroy> ksp_;
  Goal goal_;
  SolveReport report_;
};

/// The norm at which a solve ends.
[[nodiscard]] inline double target_of(const Goal& goal, double first_residual) {
  return std::max(goal.norm, goal.reduction * first_residual);
}

}  // namespace voxheat::solver
