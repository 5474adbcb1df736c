// What signatures.txt cannot say about OpenCL.std, pipes and the copies of a work-group.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

void check_size_operand(State& s, uint32_t id) {
  s.require(
      is_any(s.addressing, spv::AddressingModel::Physical32, spv::AddressingModel::Physical64),
      "it needs the addressing model Physical32 or Physical64");
  const uint32_t width = s.addressing == spv::AddressingModel::Physical32 ? 32 : 64;
  s.require(s.type_of(id).width == width, "{} must be a size_t, which has {} bits here", Named{id},
            width);
}

void check_kernel_storage(State& s, uint32_t id, Access access) {
  using enum StorageClass;
  const StorageClass storage = s.type_of(id).storage;
  s.require(is_any(storage, Generic, CrossWorkgroup, Workgroup, Function) ||
                (access == Access::kRead && storage == UniformConstant),
            "{} points into {}, where it cannot {}", Named{id}, storage,
            access == Access::kRead ? "read" : "write");
}

void check_shuffled_size(State& s, const Type& vector) {
  s.require(std::has_single_bit(vector.lanes),
            "{} cannot be shuffled: that takes 2, 4, 8 or 16 components", vector);
}

}  // namespace

void check_opencl_cross(State& s, const Instruction& inst) {
  s.require(inst.type->is(kVector3 | kVector4), "the result must have 3 or 4 components");
}

void check_opencl_pointer(State& s, const Instruction& inst) {
  check_kernel_storage(s, inst[inst.count - 1], Access::kWrite);
}

void check_opencl_load(State& s, const Instruction& inst) {
  check_size_operand(s, inst[0]);
  check_kernel_storage(s, inst[1], Access::kRead);
  s.require(inst.count == 2 || inst[2] == inst.type->lanes,
            "n must be the number of the result's components, {}", inst.type->lanes);
}

void check_opencl_store(State& s, const Instruction& inst) {
  check_size_operand(s, inst[1]);
  check_kernel_storage(s, inst[2], Access::kWrite);
}

void check_opencl_shuffle(State& s, const Instruction& inst) {
  check_shuffled_size(s, *inst.type);
  check_shuffled_size(s, s.type_of(inst[0]));
}

void check_opencl_printf(State& s, const Instruction& inst) {
  const Type& format = s.type_of(inst[0]);
  s.require(
      format.is_untyped_pointer() || format.element->unarrayed().is(kInteger, kScalar, kWidth8),
      "the format must point to 8-bit integers");
  if (s.has(Extension::EXT_relaxed_printf_string_address_space))
    return check_kernel_storage(s, inst[0], Access::kRead);
  s.require(format.storage == StorageClass::UniformConstant,
            "the format must lie in UniformConstant");
}

void check_opencl_prefetch(State& s, const Instruction& inst) {
  check_size_operand(s, inst[1]);
  s.require(s.type_of(inst[0]).storage == StorageClass::CrossWorkgroup,
            "only CrossWorkgroup memory can be prefetched");
}

void check_async_copy(State& s, const Instruction& inst) {
  using enum StorageClass;
  enum { kDestination = 1, kSource, kCount, kStride };
  const Type& to = s.type_of(inst[kDestination]);
  const Type& from = s.type_of(inst[kSource]);
  s.require((to.storage == Workgroup && from.storage == CrossWorkgroup) ||
                (to.storage == CrossWorkgroup && from.storage == Workgroup),
            "it copies between Workgroup and CrossWorkgroup, not from {} to {}", from.storage,
            to.storage);
  s.require(to.element == from.element, "the destination points to {}, but the source to {}",
            *to.element, *from.element);
  check_size_operand(s, inst[kCount]);
  check_size_operand(s, inst[kStride]);
}

void check_pipe_access(State& s, const Instruction& inst) {
  using enum spv::AccessQualifier;
  const bool is_of_group = inst.op >= Op::GroupReserveReadPipePackets;
  const auto access = static_cast<spv::AccessQualifier>(s.type_of(inst[is_of_group]).operands[0]);
  const std::string_view spelt = name(inst.op);
  const bool reads = spelt.find("Read") != std::string_view::npos;
  const bool writes = spelt.find("Write") != std::string_view::npos;
  s.require(
      access != ReadWrite && (!reads || access == ReadOnly) && (!writes || access == WriteOnly),
      "the pipe must be {}",
      reads    ? "ReadOnly"
      : writes ? "WriteOnly"
               : "ReadOnly or WriteOnly");
  s.require(inst.op > Op::ReservedWritePipe ||
                s.type_of(inst[inst.count - 3]).storage == StorageClass::Generic,
            "the pointer must be a Generic one");
}

}  // namespace whittle::spirv::validation
