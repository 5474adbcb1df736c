#include "cli/manifest.h"

#include <set>

#include "api/reflection.h"
#include "cli/json_reader.h"
#include "cli/sha256.h"
#include "platform/files.h"

namespace whittle::cli {
namespace {

bool is_json_number(std::string_view text) {
  try {
    return JsonReader(text).take_number() == text;
  } catch (const JsonError&) {
    return false;
  }
}

/// As a variants file would have it. What JSON has no number for, such as 0x10, stays text.
std::string json_value(const std::string& text) {
  return text == "true" || text == "false" || is_json_number(text) ? text : json_string(text);
}

JsonObject binding_object(const api::LiveBinding& binding) {
  JsonObject object;
  object.add_number("set", binding.set).add_number("binding", binding.binding);
  object.add_text("type", binding.type);
  object.add("count", binding.count ? std::to_string(*binding.count) : "null");
  if (binding.default_count) object.add_number("default_count", *binding.default_count);
  if (!binding.name.empty()) object.add_text("name", binding.name);
  return object;
}

JsonObject constant_object(const api::OpenConstant& constant) {
  JsonObject object;
  object.add_number("id", constant.id);
  if (!constant.name.empty()) object.add_text("name", constant.name);
  return object;
}

std::string range_json(const std::optional<api::ByteRange>& range) {
  if (!range) return "null";
  return JsonObject().add_number("offset", range->offset).add_number("size", range->size).text();
}

}  // namespace

JsonObject describe_output(std::string_view binary, std::string_view file_bytes) {
  const api::Reflection live = api::reflect(binary);
  std::vector<JsonObject> bindings(live.bindings.size());
  std::ranges::transform(live.bindings, bindings.begin(), binding_object);
  std::vector<JsonObject> constants(live.open_constants.size());
  std::ranges::transform(live.open_constants, constants.begin(), constant_object);
  JsonObject object;
  object.add_text("hash", sha256_in_hex(file_bytes)).add_texts("stages", live.stages);
  object.add_objects("bindings", bindings);
  object.add_numbers("inputs", live.inputs).add_numbers("outputs", live.outputs);
  object.add("push_constants", range_json(live.push_constants));
  object.add("push_constant_block", range_json(live.push_constant_block));
  object.add_objects("open_constants", constants).add_boolean("exact", live.is_exact);
  return object;
}

JsonObject Manifest::constants_of(const Variant& variant) const {
  JsonObject constants;
  std::set<std::string> keys;
  // The first value freezes a constant, so a later one has no effect.
  const auto add = [&](const std::string& key, const std::string& value) {
    if (keys.insert(key).second) constants.add(key, json_value(value));
  };
  for (const spirv::Step& step : command_.request.steps) {
    if (!api::is_specialization(step)) continue;
    const auto& [key, value] = std::get<spirv::TextPair>(step.value);
    add(key, value);
  }
  for (const std::string& assignment : variant.assignments) {
    const size_t sign = assignment.find('=');
    add(assignment.substr(0, sign), assignment.substr(sign + 1));
  }
  return constants;
}

void Manifest::add(const Outcome& outcome) {
  JsonObject entry;
  entry.add_text("input", outcome.input).add_text("output", outcome.output);
  if (!outcome.variant.name.empty()) entry.add_text("variant", outcome.variant.name);
  entry.add_object("constants", constants_of(outcome.variant));
  if (outcome.error.empty()) {
    entry.add_members_of(outcome.description);
    text_.append((text_.size() == 0 ? "{\"modules\":[\n" : ",\n") + entry.text());
  } else {
    entry.add_text("error", outcome.error);
    failures_.append((failures_.size() == 0 ? "\n],\"failed\":[\n" : ",\n") + entry.text());
  }
}

void Manifest::write(size_t skipped) {
  if (text_.size() == 0) return;
  const bool is_whole = failures_.for_each_piece([&](std::string_view piece) {
    text_.append(piece);
    return true;
  });
  if (!is_whole) throw Error("cannot write " + command_.manifest + ": a temporary file is lost");
  text_.append(skipped == 0 ? "\n]}\n" : "\n],\"skipped\":" + std::to_string(skipped) + "}\n");
  write_file(command_.manifest, text_, {.only_if_changed = command_.writes_only_changes});
}

}  // namespace whittle::cli
