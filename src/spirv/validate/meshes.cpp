// The instructions of task and mesh shaders.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

void check_output_counts(State& s, const Instruction& inst) {
  using enum spv::ExecutionMode;
  // With several entry points, the call graph would have to tell whose limits apply.
  if (s.entry_points.size() != 1) return;
  const EntryPoint entry{.function = s[s.instruction_at(s.entry_points[0])[1]].origin};
  for (const auto& [id, mode] :
       {std::pair(inst[0], OutputVertices), std::pair(inst[1], OutputPrimitivesEXT)}) {
    const std::optional<Instruction> limit = find_mode(s, entry, mode);
    const uint64_t count = s.integer(id).value_or(0);
    if (limit)
      s.require(count <= (*limit)[2], "it asks for {}, but {} is {}", count, mode, (*limit)[2]);
  }
}

}  // namespace

void check_mesh_outputs(State& s, const Instruction& /*inst*/) {
  s.check_later(check_output_counts);
}

void check_mesh_tasks(State& s, const Instruction& inst) {
  constexpr uint32_t kPayload = 3;
  s.require(inst.count == kPayload ||
                (s[inst[kPayload]].origin == inst[kPayload] &&
                 s.type_of(inst[kPayload]).storage == StorageClass::TaskPayloadWorkgroupEXT),
            "the payload must be a variable in TaskPayloadWorkgroupEXT");
  check_exit(s, inst);
}

}  // namespace whittle::spirv::validation
