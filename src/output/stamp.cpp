#include "output/stamp.hpp"

namespace voxheat {

std::string_view version() { return VOXHEAT_VERSION; }

}  // namespace voxheat
