#include "voxheat/case_file.hpp"

#include <fmt/format.h>

#include "input/keys.hpp"
#include "input/lines.hpp"
#include "input/parts.hpp"
#include "input/words.hpp"

namespace voxheat {
namespace {

/// The title is written out, so that a copy of the text under another name is the same case.
void add_title(Node& root, const std::filesystem::path& file) {
  const std::string_view key = declared().top.title.name;
  if (root.find(key) != nullptr) return;
  auto& members = root.as<Node::Table>()->members;
  const std::string name = file.filename().string();
  members.insert(members.begin(), Node{std::string(key), is_utf8(name) ? name : "untitled"});
}

/// `--set material.stel.conductivity=5` would otherwise add a material and leave steel as it was.
void check_added_fills(const Value& tables) {
  const auto members = tables.members(limits::fills);
  for (const auto& [name, value] : members) {
    if (!value.comes_from_override() || tables.reading().fills.at(name).used) continue;
    std::vector<std::string_view> others;
    for (const auto& member : members) {
      if (member.first != name) others.emplace_back(member.first);
    }
    value.fail(fmt::format("is not used by the case; {}", suggestion(name, others)));
  }
}

}  // namespace

CaseFile read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const auto& k = declared().top;
  Reading reading{.document = read_document(file)};
  for (const std::string& setting : overrides) apply_override(reading.document, setting);
  add_title(reading.document.root, file);

  const Entry top(reading, &reading.document.root, {&k}, "", 1);
  reading.result.description.title = top[k.title].text();
  reading.result.description.temperature_unit = top[k.temperature_unit].choice<TemperatureUnit>();
  read_time(top, reading);
  read_fills(top, reading);
  read_world(top, reading);
  read_sources(top, reading);
  read_bodies(top, reading);
  read_settings(top, reading);
  check_added_fills(top[k.material]);
  check_added_fills(top[k.boundary]);

  reading.result.text = toml_text(reading.document.root);
  return std::move(reading.result);
}

}  // namespace voxheat
