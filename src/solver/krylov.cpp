#include "solver/krylov.hpp"

#include <cmath>
#include <utility>

namespace voxheat::solver {
namespace {

// Jacobi needs several iterations for each voxel along the world; the multigrid, far fewer.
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
  check(KSPSetConvergenceTest(ksp(), test, this, nullptr));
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

SolveReport Krylov::solve(Vec b, Vec x, const Goal& goal, GivesUp gives_up) {
  goal_ = goal;
  gives_up_ = std::move(gives_up);
  gave_up_ = false;
  report_ = {.first_residual = NAN, .residual = NAN};  // PETSc ends before the first test if the norm is not finite.
  check(KSPSolve(ksp(), b, x));
  return report_;
}

KSPConvergedReason Krylov::judge(int iteration, double norm) {
  if (iteration == 0) report_.first_residual = norm;
  const double target = target_of(goal_, report_.first_residual);
  report_ = {iteration, report_.first_residual, norm, norm <= target};
  if (!std::isfinite(norm)) return KSP_DIVERGED_NANORINF;
  if (report_.converged) return KSP_CONVERGED_ATOL;

  const double earlier = std::exchange(recent_[iteration % window], norm);
  gave_up_ =
      gives_up_ && iteration >= window && gives_up_({std::log(norm / target), std::log(earlier / norm) / window});
  return gave_up_ ? KSP_CONVERGED_ITS : KSP_CONVERGED_ITERATING;
}

PetscErrorCode Krylov::test(KSP, PetscInt iteration, PetscReal norm, KSPConvergedReason* reason, void* krylov) {
  return guarded([&] { *reason = static_cast<Krylov*>(krylov)->judge(static_cast<int>(iteration), norm); });
}

}  // namespace voxheat::solver
