#include "cli/petsc_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/words.hpp"

namespace voxheat {

std::optional<std::string> unused_options_warning(const Comm& comm, const PetscSession& petsc, bool solved) {
  // Parts of a preconditioner may live on some ranks only, so an option must be unused on every one.
  std::vector<std::string> unused = petsc.unused_options();
  const std::hash<std::string> hash;
  std::vector<std::size_t> mine(unused.size());
  std::ranges::transform(unused, mine.begin(), hash);
  const std::vector<std::size_t> all = comm.all_gather(mine);
  std::erase_if(unused, [&](const std::string& option) { return std::ranges::count(all, hash(option)) < comm.size(); });
  if (unused.empty()) return std::nullopt;
  return fmt::format("PETSc has not used {}; {}", excerpt(fmt::format("{}", fmt::join(unused, " "))),
                     solved ? "check the spelling, and that it suits the solver (-- -help lists what does)"
                            : "there was no linear system to solve");
}

}  // namespace voxheat
