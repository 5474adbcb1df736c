#include "spirv/validate/messages.h"

#include "spirv/binary/header.h"
#include "spirv/validate/debug_info.h"
#include "spirv/validate/spelling.h"

namespace whittle::spirv {
namespace validation {
namespace {

std::string spell_models(Stages stages) {
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < std::size(kModelOfBit); ++bit) {
    if ((stages >> bit & 1) != 0)
      names.push_back(find_enumerant(OperandKind::ExecutionModel, kModelOfBit[bit])->name());
  }
  return alternatives(names);
}

std::string spell_part(State& s, const Part& part) {
  const auto number = static_cast<uint32_t>(part.number);
  switch (part.kind) {
    case Part::kText: return {static_cast<const char*>(part.pointer), number};
    case Part::kId: return spell_id(s, number);
    case Part::kType: return spell_type(s, *static_cast<const Type*>(part.pointer));
    case Part::kOpcode: return "Op" + std::string(name(static_cast<Op>(number)));
    case Part::kEnumerant: return spell_enumerant(part.of, number);
    case Part::kModels: return spell_models(number);
    default: return std::to_string(part.number);
  }
}

}  // namespace

void report(State& s, const char* message, std::initializer_list<Part> parts) {
  Violation violation{.word = s.at};
  std::string_view rest = message;
  for (const Part& part : parts) {
    if (part.kind != Part::kVuid) {
      const size_t gap = rest.find("{}");
      assert(gap != std::string_view::npos);
      violation.cause.append(rest.substr(0, gap)).append(spell_part(s, part));
      rest.remove_prefix(gap + 2);
    } else if (part.pointer != nullptr && s.is_vulkan()) {
      const std::string name = static_cast<const char*>(part.pointer);
      violation.vuid = name.starts_with("VUID-") ? name : "VUID-StandaloneSpirv-" + name;
    }
  }
  assert(rest.find("{}") == std::string_view::npos);
  violation.cause += rest;
  if (s.at >= kHeaderWords && s.at < s.words.size()) {
    violation.instruction = spell_instruction(s, s.at);
    locate_in_source(s, violation);
  }
  throw std::move(violation);
}

std::string printable(std::string_view text) {
  constexpr size_t kLongest = 200;
  const auto continues_character = [](char byte) { return (byte & 0xC0) == 0x80; };
  size_t size = std::min(text.size(), kLongest);
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, ' ');
  return size < text.size() ? shown + "..." : shown;
}

std::string alternatives(std::span<const std::string_view> names) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i)
    text.append(i == 0 ? "" : i + 1 < names.size() ? ", " : " or ").append(names[i]);
  return text;
}

}  // namespace validation

std::string describe(const Violation& violation) {
  std::string text = "word " + std::to_string(violation.word) + ": " + violation.cause;
  if (!violation.vuid.empty()) text += " [" + violation.vuid + "]";
  if (!violation.instruction.empty()) text += "\n  " + violation.instruction;
  if (violation.line == 0) return text;
  text += "\n  " + violation.file + ":" + std::to_string(violation.line);
  return violation.source.empty() ? text : text + ": " + violation.source;
}

}  // namespace whittle::spirv
