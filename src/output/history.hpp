#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "output/files.hpp"
#include "voxheat/case.hpp"
#include "voxheat/report.hpp"

namespace voxheat {

/// history.csv: a row per step, handed to the system at once. It serves one rank, and throws RunError.
class History {
 public:
  /// Keeps the file's rows up to `time`, and drops the rest. `readings` shows which columns there are.
  History(const std::filesystem::path& path, const Case& description, const Readings& readings, double time);

  /// How many rows were kept.
  [[nodiscard]] std::int64_t kept_rows() const { return kept_.rows; }
  void append(double time, const StepReport& step, const Readings& readings);
  void sync() { file_.sync(); }

 private:
  struct Kept {
    std::int64_t rows = 0;
    std::uint64_t bytes = 0;
  };

  [[nodiscard]] static Kept measure(const std::filesystem::path& path, const std::string& header, double time);

  const Case& case_;
  std::string line_;
  Kept kept_;
  OutputFile file_;
  std::uint64_t bytes_ = 0;  ///< Of the whole lines in the file.
};

}  // namespace voxheat
