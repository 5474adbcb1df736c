// What signatures.txt cannot say about tracing rays and querying them.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

void check_ray_data(State& s, uint32_t id, StorageClass outgoing, StorageClass incoming) {
  s.require(s[id].origin == id && is_any(s.type_of(id).storage, outgoing, incoming),
            "{} must be a variable in {} or {}", Named{id}, outgoing, incoming);
}

void check_flags_of_ray(State& s, uint32_t id) {
  s.require(
      !has_flag(s.integer(id).value_or(0), spv::RayFlagsMask::ForceOpacityMicromap2StateEXT) ||
          s.has(Capability::RayTracingOpacityMicromapEXT),
      "the flag ForceOpacityMicromap2StateEXT needs the capability RayTracingOpacityMicromapEXT");
}

}  // namespace

void check_trace(State& s, const Instruction& inst) {
  check_flags_of_ray(s, inst[1]);
  check_ray_data(s, inst[inst.count - 1], StorageClass::RayPayloadKHR,
                 StorageClass::IncomingRayPayloadKHR);
}

void check_ray_flags(State& s, const Instruction& inst) { check_flags_of_ray(s, inst[2]); }

void check_execute_callable(State& s, const Instruction& inst) {
  check_ray_data(s, inst[1], StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR);
}

void check_ray_transform(State& s, const Instruction& inst) {
  s.require(inst.type->count == 4 && inst.type->lanes == 3,
            "the result is {}, but must have 4 columns of 3", *inst.type);
}

void check_triangle_positions(State& s, const Instruction& inst) {
  s.require(inst.type->count == 3 && inst.type->element->is(kFloat, kVector3, kWidth32),
            "the result is {}, but must be an array of 3 vectors of 3 32-bit floats", *inst.type);
}

}  // namespace whittle::spirv::validation
