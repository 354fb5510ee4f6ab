#include "solver/krylov.hpp"

#include <cmath>

namespace voxheat::solver {
namespace {

// Jacobi needs several iterations for each voxel along the world; the multigrid, hundreds at worst.
constexpr PetscInt most_iterations = 100000;

}  // namespace

Krylov::Krylov(const Comm& comm, PCType preconditioner) {
  check(KSPCreate(comm.handle(), ksp_.out()));
  check(KSPSetOptionsPrefix(ksp(), option_prefix()));
  check(KSPSetType(ksp(), KSPCG));
  check(PCSetType(pc(), preconditioner));
  check(KSPSetTolerances(ksp(), PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT, most_iterations));
  check(KSPSetFromOptions(ksp()));
  if (!is(KSPPREONLY)) check(KSPSetNormType(ksp(), KSP_NORM_UNPRECONDITIONED));
  check(KSPSetConvergenceTest(ksp(), judge, this, nullptr));
}

PC Krylov::pc() const {
  PC preconditioner = nullptr;
  check(KSPGetPC(ksp(), &preconditioner));
  return preconditioner;
}

bool Krylov::is(KSPType type) const {
  PetscBool same = PETSC_FALSE;
  check(PetscObjectTypeCompare(as_object(ksp()), type, &same));
  return same;
}

SolveReport Krylov::solve(Vec b, Vec x, const Goal& goal) {
  goal_ = goal;
  report_ = {.first_residual = NAN, .residual = NAN};  // PETSc ends before the first test if the norm is not finite.
  check(KSPSolve(ksp(), b, x));
  return report_;
}

PetscErrorCode Krylov::judge(KSP, PetscInt iteration, PetscReal norm, KSPConvergedReason* reason, void* krylov) {
  Krylov& self = *static_cast<Krylov*>(krylov);
  SolveReport& report = self.report_;
  if (iteration == 0) report.first_residual = norm;
  report.iterations = static_cast<int>(iteration);
  report.residual = norm;
  report.converged = norm <= target_of(self.goal_, report.first_residual);
  *reason = !std::isfinite(norm) ? KSP_DIVERGED_NANORINF
            : report.converged   ? KSP_CONVERGED_ATOL
                                 : KSP_CONVERGED_ITERATING;
  return PetscErrorCode{};
}

}  // namespace voxheat::solver
