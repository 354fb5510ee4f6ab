// libFuzzer's way into the target that $FUZZ_TARGET names.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const target = std::getenv("FUZZ_TARGET");
  if (target == nullptr || std::ranges::count(voxheat::fuzz::targets, target) == 0) {
    throw std::invalid_argument("set FUZZ_TARGET to the name of a folder in tests/fuzz/seeds");
  }
  voxheat::fuzz::feed(target, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
