#include "parallel/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

namespace voxheat {
namespace {

/// What `ulimit -v` and `-d` leave. MPI and the libraries have mapped an unknown part, so it is found by trying.
double address_space_left() {
  rlim_t limit = RLIM_INFINITY;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limits{}; getrlimit(resource, &limits) == 0) limit = std::min(limit, limits.rlim_cur);
  }
  if (limit == RLIM_INFINITY) return std::numeric_limits<double>::infinity();
  std::size_t left = 0;
  for (std::size_t step = limit / 2; step >= 1 << 20; step /= 2) {
    void* pages =
        mmap(nullptr, left + step, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) continue;
    munmap(pages, left + step);
    left += step;
  }
  return static_cast<double>(left);
}

}  // namespace

double usable_memory(const Comm& comm, std::optional<double> limit) {
  const double node = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const double allowed = limit ? *limit : node / comm.ranks_on_node();
  // A growing array maps more than it fills, and for a moment is mapped twice.
  return comm.min(std::min(0.88 * allowed, 0.5 * address_space_left()));
}

}  // namespace voxheat
