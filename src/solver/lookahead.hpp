#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace voxheat::solver {

/// The memory of the next block, which a kernel fetches piece by piece while it computes on this one. A block's dozen
/// streams are too short for the hardware to get ahead of them.
class Lookahead {
 public:
  static constexpr int piece_bytes = 1024;
  static constexpr int line_bytes = 64;

  template <class T>
  void add(const T* first, std::size_t count) {
    const auto bytes = std::as_bytes(std::span(first, count));
    for (std::size_t at = 0; at < bytes.size() && count_ < capacity; at += piece_bytes) pieces_[count_++] = &bytes[at];
  }

  /// The next piece. After the last it is memory that is in cache already.
  [[nodiscard]] const std::byte* take() {
    return taken_ < count_ ? pieces_[taken_++] : reinterpret_cast<const std::byte*>(pieces_.data());
  }

  /// Asks for `count` lines of a piece, into the second-level cache. GCC would drop a call that is not inlined.
  [[gnu::always_inline]] static void fetch(const std::byte* piece, int first, int count) {
    for (int line = first; line < first + count; ++line) __builtin_prefetch(piece + line * line_bytes, 0, 2);
  }

 private:
  static constexpr int capacity = 192;

  std::array<const std::byte*, capacity> pieces_;
  int count_ = 0;
  int taken_ = 0;
};

}  // namespace voxheat::solver
