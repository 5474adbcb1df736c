#include "spirv/validate/state.h"

namespace whittle::spirv::validation {

State::State(std::span<const uint32_t> module, const Environment& target,
             const ValidationOptions& chosen)
    : words(module),
      environment(target),
      options(chosen),
      relaxes_pointers(chosen.relax_logical_pointer || chosen.before_hlsl_legalization),
      arena(8192) {}

Definition& State::sparse_definition(uint32_t id) {
  require(id != 0 && id < id_bound, "the id {} is not between 1 and the module's id bound, {}", id,
          id_bound);
  return sparse_definitions[id];
}

const Definition* State::find(uint32_t id) const {
  const Definition* definition = nullptr;
  if (id - 1 < dense_ids) {
    definition = &definitions[id];
  } else if (const auto found = sparse_definitions.find(id); found != sparse_definitions.end()) {
    definition = &found->second;
  }
  return definition != nullptr && definition->is(kIsDefined) ? definition : nullptr;
}

Instruction State::instruction_at(uint32_t word) {
  const uint32_t* start = &words[word];
  const Form& form = *core_form(*start & spv::OpCodeMask);
  const uint32_t head = 1 + form.has_type + form.has_result;
  return {.operands = start + head,
          .count = (*start >> spv::WordCountShift) - head,
          .op = opcode_at(word),
          .result = form.has_result ? start[head - 1] : 0,
          .type = form.has_type ? &type_of(start[1]) : &kNoType};
}

std::optional<uint64_t> State::integer(uint32_t id) {
  constexpr uint32_t kValueWord = 3;
  const Definition& constant = (*this)[id];
  if (!constant.is(kIsConstant) || !constant.type->is(kInteger, kScalar)) return std::nullopt;
  const Op op = opcode_at(constant.word);
  if (op == Op::ConstantNull) return 0;
  if (op != Op::Constant) return std::nullopt;
  const uint32_t* value = &words[constant.word + kValueWord];
  return value[0] | (constant.type->width > 32 ? uint64_t{value[1]} << 32 : 0);
}

void State::leave_coverage(std::string_view kind, std::string_view name) {
  if (uncovered.empty()) uncovered.append("the ").append(kind).append(" ").append(name);
}

void State::limit_stages_of(uint32_t function, Stages allowed, const char* subject,
                            const char* vuid) {
  Stages& known = functions[function].allowed;
  if ((known & ~allowed) == 0) return;
  known &= allowed;
  stage_limits.push_back({function, at, allowed, subject, vuid});
}

}  // namespace whittle::spirv::validation
