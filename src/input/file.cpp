#include "input/file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "voxheat/errors.hpp"

namespace voxheat {
namespace {

std::string hash_text(XXH64_hash_t hash) { return fmt::format("xxh3:{:016x}", hash); }

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  const auto fail = [&](const std::string& reason) {
    return InputError(name_, fmt::format("cannot be read ({}); check the path and its permissions", reason));
  };
  // Asked before opening, because opening a pipe would wait for a writer.
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw fail(error.message());
  if (!is_regular_file(status)) {
    throw InputError(name_, fmt::format("is {}; give the path of a regular file",
                                        is_directory(status) ? "a folder" : "a pipe or a device"));
  }
  size_ = std::filesystem::file_size(path, error);
  if (error) throw fail(error.message());
  file_.reset(std::fopen(path.c_str(), "rb"));
  if (!file_) throw fail(std::strerror(errno));
}

std::size_t InputFile::read(std::uint64_t offset, std::span<char> bytes) const {
  std::size_t done = 0;
  while (done < bytes.size() && offset < size_ - std::min<std::uint64_t>(done, size_)) {
    const ssize_t count =
        pread(fileno(file_.get()), bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw InputError(name_, fmt::format("cannot be read ({}); check the disk", std::strerror(errno)));
    }
  }
  return done;
}

std::string content_hash(std::span<const std::filesystem::path> files) {
  std::vector<char> block(std::size_t{1} << 16);
  XXH64_hash_t hash = 0;
  for (const auto& path : files) {
    const InputFile file(path);
    for (std::uint64_t offset = 0; offset < file.size(); offset += block.size()) {
      hash = XXH3_64bits_withSeed(block.data(), file.read(offset, block), hash);
    }
  }
  return hash_text(hash);
}

std::string text_hash(std::string_view text) { return hash_text(XXH3_64bits(text.data(), text.size())); }

}  // namespace voxheat
