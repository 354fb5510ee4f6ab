#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "voxheat/case.hpp"

namespace voxheat {

/// Checks every row of a table of bodies and keeps none: the list reads the file again when asked. `usual_temperature`,
/// in kelvin, serves the rows that give none. Throws InputError.
[[nodiscard]] std::shared_ptr<const BodyList> open_body_file(const std::filesystem::path& path,
                                                             double usual_temperature, TemperatureUnit unit,
                                                             std::vector<std::string>& warnings);

}  // namespace voxheat
