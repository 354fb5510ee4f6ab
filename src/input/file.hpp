// Input files as bytes.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

namespace voxheat {

/// A regular file, open for reading. Every failure is an InputError that names it.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Returns how many bytes were read, which falls short only at the end of the file.
  std::size_t read(std::uint64_t offset, std::span<char> bytes) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string name_;
  std::uint64_t size_ = 0;
  std::unique_ptr<std::FILE, Close> file_;
};

/// A hash of the files' bytes, in their order, that does not depend on their names.
[[nodiscard]] std::string content_hash(std::span<const std::filesystem::path> files);

/// A hash of `text`, in the form of content_hash.
[[nodiscard]] std::string text_hash(std::string_view text);

}  // namespace voxheat
