#include "input/toml_guard.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/limits.hpp"
#include "input/words.hpp"

namespace voxheat {
namespace {

/// The length of the string or comment that `text` starts with. One that is left open is toml++'s to report.
std::size_t opaque_length(std::string_view text) {
  const char mark = text.front();
  if (mark == '#') return std::min(text.find('\n'), text.size());
  const std::string triple(3, mark);
  const bool multiline = text.starts_with(triple);
  for (std::size_t at = multiline ? 3 : 1; at < text.size(); ++at) {
    if (mark == '"' && text[at] == '\\') {
      ++at;
    } else if (multiline && text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(mark, at), text.size());
    } else if (!multiline && (text[at] == mark || text[at] == '\n')) {
      return at + 1;
    }
  }
  return text.size();
}

std::string stray_character(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return "there is a no-break space, as in text from a web page; type a plain space";
  const auto next = std::find_if(text.begin() + 1, text.end(), [](char c) { return (c & 0xC0) != 0x80; });
  return fmt::format(
      "{} stands outside quotes; put names with such characters in plain double quotes, and write "
      "numbers and quotes in ASCII",
      in_quotes({text.begin(), next}));
}

}  // namespace

std::optional<Objection> guard_toml(std::string_view text) {
  int depth = 0;
  int dots = 0;  // In the present key or number.
  int key_dots = 0;
  bool in_value = false;
  for (std::size_t at = 0; at < text.size();) {
    const auto object = [&](std::string what) {
      return Objection{static_cast<std::size_t>(1 + std::ranges::count(text.substr(0, at), '\n')), std::move(what)};
    };
    const char c = text[at];
    if (c == '#' || c == '"' || c == '\'') {
      at += opaque_length(text.substr(at));
      continue;
    }
    if ((c & 0x80) != 0) return object(stray_character(text.substr(at)));
    if (c == '=' || (c == ']' && !in_value)) key_dots += dots;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
    if (c == '.') ++dots;
    if (std::string_view("=,[]{}\n").find(c) != std::string_view::npos) dots = 0;
    in_value = c == '=' || (in_value && (c != '\n' || depth > 0));
    if (depth + dots > limits::nesting) {
      return object(fmt::format("keys or brackets are nested more than {} deep; check that this is a case file",
                                limits::nesting));
    }
    if (key_dots > limits::dotted_keys) {
      return object(
          fmt::format("the file is over the limit of {} dotted keys; write box = {{ min = ..., max = ... }} "
                      "in place of box.min and box.max",
                      limits::dotted_keys));
    }
    ++at;
  }
  return std::nullopt;
}

}  // namespace voxheat
