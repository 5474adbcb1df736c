// What signatures.txt cannot say about the operations of a subgroup.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {

void check_uniform_lane(State& s, const Instruction& inst) {
  constexpr uint32_t kLane = 2;
  const bool may_vary = s.minor_version >= 5 && inst.op != Op::GroupNonUniformQuadSwap;
  s.require(may_vary || s[inst[kLane]].is(kIsConstant), "{} must be a constant{}",
            Named{inst[kLane]}, inst.op == Op::GroupNonUniformQuadSwap ? "" : " before SPIR-V 1.5");
}

void check_ballot_count(State& s, const Instruction& inst) {
  s.require(!s.is_vulkan() || inst.as<spv::GroupOperation>(1) <= spv::GroupOperation::ExclusiveScan,
            "the operation must be Reduce, InclusiveScan or ExclusiveScan",
            Vuid{"OpGroupNonUniformBallotBitCount-04685"});
}

void check_reduction(State& s, const Instruction& inst) {
  constexpr uint32_t kExtra = 3;
  const auto operation = inst.as<spv::GroupOperation>(1);
  const bool is_partitioned = operation > spv::GroupOperation::ClusteredReduce;
  if (inst.count == kExtra) {
    s.require(operation <= spv::GroupOperation::ExclusiveScan, "{} needs a {}",
              EnumerantName{OperandKind::GroupOperation, inst[1]},
              is_partitioned ? "ballot" : "cluster size");
    return;
  }
  const Definition& extra = s[inst[kExtra]];
  if (is_partitioned) {
    s.require(extra.type->is(kInteger, kVector4), "the ballot must be a vector of 4 integers");
  } else {
    s.require(extra.is(kIsConstant) && extra.type->is(kUnsigned, kScalar),
              "the cluster size must be a constant unsigned integer");
  }
}

void check_rotation(State& s, const Instruction& inst) {
  constexpr uint32_t kClusterSize = 3;
  s.require(
      inst.count == kClusterSize || std::has_single_bit(s.integer(inst[kClusterSize]).value_or(1)),
      "the cluster size must be a power of two");
}

void check_read_clock(State& s, const Instruction& inst) {
  using enum spv::Scope;
  s.require(inst.type->width * inst.type->lanes == 64,
            "the result is {}, but must have 64 bits in all", *inst.type);
  const spv::Scope scope = check_scope(s, inst[0]).value_or(Subgroup);
  s.require(
      is_any(scope, Subgroup, Device) || (s.is_opencl() ? scope == Workgroup : !s.is_vulkan()),
      "there is no clock of the scope {}; use Subgroup or Device", scope,
      Vuid{"OpReadClockKHR-04652"});
}

}  // namespace whittle::spirv::validation
