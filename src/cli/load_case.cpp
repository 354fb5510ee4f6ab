#include "cli/load_case.hpp"

#include "cli/machine.hpp"
#include "output/in_situ.hpp"

namespace voxheat {

CaseFile load_case(const Comm& comm, const CaseRequest& input) {
  CaseFile file;
  comm.together([&] { file = read_case(input.file, input.overrides); });
  Case& description = file.description;
  if (!description.memory_limit) description.memory_limit = memory_per_rank(comm);
  if (description.catalyst) InSitu::require_module(comm, *description.catalyst);
  return file;
}

}  // namespace voxheat
