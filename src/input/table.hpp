// The one reader of tables: series, body lists and scan paths.
#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/lines.hpp"

namespace voxheat {

/// The cells of one row, trimmed and without their quotes.
class Cells {
 public:
  /// A `separator` of ' ' stands for any run of spaces and tabs. Returns false if a quote is left open.
  bool split(std::string_view line, char separator);
  void drop_empty() { std::erase(cells_, std::string_view{}); }

  /// Up to the last cell that is not empty.
  [[nodiscard]] std::span<const std::string_view> all() const { return cells_; }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// Empty past the end of the row.
  [[nodiscard]] std::string_view operator[](std::size_t i) const { return i < size() ? cells_[i] : ""; }
  /// How many are numbers.
  [[nodiscard]] std::size_t numbers() const;

 private:
  std::string text_;
  std::vector<std::string_view> cells_;
};

/// Streams a table as people save it: separated by tabs, semicolons, commas or spaces, with decimal points or commas,
/// quotes, blank rows, comments, and a title on top. Call one of the `start` functions, then `next` for each row.
/// Every failure is an InputError.
class TableReader {
 public:
  struct Line {
    std::size_t number = 0;
    std::string text;
  };

  struct Header {
    std::vector<std::string> names;
    char separator = ' ';
  };

  explicit TableReader(const std::filesystem::path& path);

  /// For columns that go by name: moves past the header, which has all of `required` in some letter case.
  void start_at_header(std::span<const std::string_view> required);
  /// For columns that go by position: moves to the first row of numbers, and returns the lines above it. Empty cells
  /// then count for nothing, so that columns may be lined up with several tabs. A header, if there is one, starts with
  /// `first_name`.
  std::vector<Line> start_at_numbers(std::string_view first_name);

  /// After `start_at_numbers`: one of the lines above, split like the first row. Nothing if it cannot be that row's
  /// header.
  [[nodiscard]] std::optional<Header> as_header(const Line& line) const;
  /// Makes the rows line up with such a header: empty cells count again, and the lines `below` it are rows too.
  void follow(const Header& header, std::span<const Line> below);

  /// The header's names, as written.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Throws if the header has the name twice.
  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  /// Moves to the next row that is not blank. Returns false at the end.
  [[nodiscard]] bool next();
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// The finite number in a cell of this row. Messages call it `name`.
  [[nodiscard]] double number(std::size_t column, std::string_view name);

  /// "file:line" of this row; of the header before the first.
  [[nodiscard]] std::string where() const { return where(line_); }
  [[nodiscard]] std::string where(std::size_t line) const { return lines_.where(line); }
  [[noreturn]] void fail(const std::string& what) const;

 private:
  [[nodiscard]] std::optional<std::string_view> next_line();
  [[nodiscard]] bool next_cells();
  [[nodiscard]] std::optional<std::size_t> find_header(std::span<const std::string_view> required, bool above_numbers);
  [[noreturn]] void fail_without_header(std::span<const std::string_view> required);
  void note_decimal_mark(std::string_view cell);

  LineReader lines_;
  std::deque<Line> ahead_;  ///< The top of the file, read early to find where the table starts.
  std::string held_;
  std::size_t line_ = 0;
  char separator_ = ',';
  bool keeps_empty_cells_ = false;
  std::vector<std::string> names_;
  Cells cells_;
  Line first_point_, first_comma_;  ///< Numbers that show which decimal mark the file uses.
  bool comma_is_decimal_ = false;   ///< Some comma cannot be one between thousands.
};

}  // namespace voxheat
