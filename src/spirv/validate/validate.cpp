#include "spirv/validate/validate.h"

#include <cstring>

#include "spirv/binary/header.h"
#include "spirv/binary/limits.h"
#include "spirv/validate/rules.h"

namespace whittle::spirv {
namespace validation {
namespace {

void check_header(State& s, const Header& header) {
  s.minor_version = header.version >> 8 & 0xFF;
  s.id_bound = header.bound;
  s.at = Header::kVersionWord;
  s.require(s.minor_version <= s.environment.newest_minor,
            "the module is SPIR-V 1.{}, but {} takes at most 1.{}", s.minor_version,
            s.environment.name, s.environment.newest_minor);
  s.at = Header::kBoundWord;
  s.require(s.id_bound <= s.options.limits.id_bound,
            "the id bound is {}, above the limit of {}; see --max-id-bound", s.id_bound,
            s.options.limits.id_bound);
}

void check_forward_uses(State& s) {
  if (s.awaited_count == 0) return;
  Mention first{0, ~0U};
  const auto consider = [&](uint32_t id, const Definition& definition) {
    const bool is_first = std::pair(definition.word, id) < std::pair(first.word, first.id);
    if (definition.is(kIsAwaited) && is_first) first = {id, definition.word};
  };
  for (uint32_t id = 1; id <= s.dense_ids; ++id) consider(id, s.definitions[id]);
  for (const auto& [id, definition] : s.sparse_definitions) consider(id, definition);
  s.at = first.word;
  s.refuse("{} is never defined", Named{first.id});
}

void check_module(State& s) {
  walk(s);
  finish_sections(s);
  check_forward_uses(s);
  for (const State::LaterCheck& check : s.later_checks) check.rule(s, s.look_at(check.word));
  if (s.is_vulkan() && s.addressing == spv::AddressingModel::PhysicalStorageBuffer64)
    check_addressed_layouts(s);
  check_decoration_targets(s);
  check_entry_points(s);
}

}  // namespace
}  // namespace validation

Verdict validate(std::string_view binary, const Environment& environment,
                 const ValidationOptions& options) {
  using namespace validation;
  Header header;
  try {
    header = read_header(binary);
    check_module_size(binary);
  } catch (const HeaderError& error) {
    return {Violation{.word = error.word, .cause = error.cause}};
  }
  std::span words(reinterpret_cast<const uint32_t*>(binary.data()), binary.size() / 4);
  std::vector<uint32_t> copy;
  if (header.is_swapped || reinterpret_cast<uintptr_t>(binary.data()) % alignof(uint32_t) != 0) {
    words = copy = host_words(binary);
  }

  State s(words, environment, options);
  // An id takes two words at least, so a larger bound has gaps that we need not pay for.
  s.dense_ids = std::min<size_t>(header.bound - 1, words.size() / 2);
  const auto definitions = std::make_unique<Definition[]>(s.dense_ids + 1);
  s.definitions = definitions.get();
  if (!is_any(environment.api, Environment::kUniversal, Environment::kVulkan)) {
    s.leave_coverage("environment", environment.name);
  }
  Verdict verdict;
  try {
    check_header(s, header);
    check_module(s);
  } catch (Violation& violation) {
    verdict.violation = std::move(violation);
  }
  verdict.uncovered = std::move(s.uncovered);
  return verdict;
}

}  // namespace whittle::spirv
