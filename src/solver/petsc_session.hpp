#pragma once

#include <string>
#include <vector>

namespace voxheat {

/// Runs PETSc on MPI_COMM_WORLD, for a program that has started MPI. It must outlive every Simulation.
/// PETSc then traps no signal, and its errors arrive as exceptions.
class PetscSession {
 public:
  /// Collective. `options` are PETSc's command-line words. Throws InputError if PETSc cannot start with them.
  explicit PetscSession(std::vector<std::string> options);
  /// Collective. Finalizes PETSc, which is when `-log_view` prints.
  ~PetscSession();
  PetscSession(const PetscSession&) = delete;
  PetscSession& operator=(const PetscSession&) = delete;

 private:
  // PETSc keeps pointers to both.
  std::vector<std::string> words_;
  std::vector<char*> arguments_;
};

}  // namespace voxheat
