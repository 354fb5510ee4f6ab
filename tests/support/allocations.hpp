// Counts calls of operator new. It replaces that operator, so only one file of a test program may include this.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace voxheat {

inline std::atomic<std::int64_t> allocations_so_far = 0;

template <class Work>
[[nodiscard]] std::int64_t allocations_in(Work&& work) {
  const std::int64_t before = allocations_so_far;
  work();
  return allocations_so_far - before;
}

}  // namespace voxheat

// Never inlined, or the compiler would see `free` called on what `new` returned.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++voxheat::allocations_so_far;
  return std::malloc(size > 0 ? size : 1);
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
