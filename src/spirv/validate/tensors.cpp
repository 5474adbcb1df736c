// The tensors of SPV_ARM_tensors.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

enum TensorOperand : uint32_t { kTensorRank = 1, kTensorShape };

/// Empty where the type does not give it, or a specialization constant does.
std::span<const uint32_t> shape_of(State& s, const Type& tensor) {
  const Instruction type = s.definition_of(tensor.id);
  if (type.count <= kTensorShape || s.op_of(type[kTensorShape]) != Op::ConstantComposite) return {};
  return s.definition_of(type[kTensorShape]).from(0);
}

std::optional<uint64_t> rank_of(State& s, const Type& tensor) {
  const Instruction type = s.definition_of(tensor.id);
  s.require(type.count > kTensorRank, "the tensor's type must have a rank");
  return s.integer(type[kTensorRank]);
}

void check_index_array(State& s, const Type& array, std::optional<uint64_t> rank,
                       const char* name) {
  s.require(array.element->is(kInteger, kScalar) &&
                (array.count == 0 || rank.value_or(array.count) == array.count),
            "the {} must be an array with an integer for each dimension", name);
}

}  // namespace

void check_tensor_type(State& s, const Instruction& inst) {
  Type& type = declare_type(s, inst, kNoNumber,
                            kHasDescriptor | (inst.count > kTensorShape ? 0 : kHasNoNullValue));
  type.element = &s.type_of(inst[0]);
  if (inst.count > kTensorRank) s.require(rank_of(s, type) != 0U, "the rank must be above zero");
  if (inst.count <= kTensorShape) return;
  check_index_array(s, s.type_of(inst[kTensorShape]), rank_of(s, type), "shape");
  for (const uint32_t size : shape_of(s, type))
    s.require(s.integer(size) != 0U, "each size in the shape must be above zero");
}

void check_tensor_constituents(State& s, const Instruction& inst) {
  const Type& tensor = *inst.type;
  const std::span shape = shape_of(s, tensor);
  const bool replicates =
      !is_any(inst.op, Op::ConstantComposite, Op::SpecConstantComposite, Op::CompositeConstruct);
  if (shape.empty() && !replicates) return;
  s.require(replicates || s.integer(shape[0]).value_or(inst.count) == inst.count,
            "it must have a constituent for each index of the outermost dimension");
  const Type* checked = nullptr;
  for (const uint32_t id : inst.from(0)) {
    const Type& part = s.type_of(id);
    if (std::exchange(checked, &part) == &part) continue;
    if (shape.size() <= 1 || (replicates && part.is(kScalar))) {
      s.require(part == *tensor.element, "the constituent {} is {}, where {} is needed", Named{id},
                part, *tensor.element);
      continue;
    }
    const auto is_same_size = [&](uint32_t a, uint32_t b) { return s.integer(a) == s.integer(b); };
    s.require(part.op == Op::TypeTensorARM && part.element == tensor.element &&
                  std::ranges::equal(shape_of(s, part), shape.subspan(1), is_same_size),
              "the constituent {} must be a tensor with the result's elements and inner dimensions",
              Named{id});
  }
}

void check_tensor_access(State& s, const Instruction& inst) {
  using enum spv::TensorOperandsMask;
  const bool reads = inst.op == Op::TensorReadARM;
  const Type& tensor = s.type_of(inst[0]);
  const Type& data = reads ? *inst.type : s.type_of(inst[2]);
  check_index_array(s, s.type_of(inst[1]), rank_of(s, tensor), "coordinates");
  s.require(data.unarrayed() == *tensor.element,
            "the data is {}, but must be {} or an array of those", data, *tensor.element);
  const uint32_t at = reads ? 2 : 3;
  const uint32_t mask = at < inst.count ? inst[at] : 0;
  s.require(!has_flag(mask, reads ? MakeElementAvailableARM
                                  : MakeElementVisibleARM | OutOfBoundsValueARM),
            "a tensor operand is not for a {}", reads ? "read" : "write");
  s.require(!has_flag(mask, MakeElementAvailableARM | MakeElementVisibleARM) ||
                has_flag(mask, NonPrivateElementARM),
            "the tensor operands need NonPrivateElementARM too");
  s.require(!has_flag(mask, OutOfBoundsValueARM) ||
                value_type(s, inst[at + 1], "the operand") == *tensor.element,
            "the value for reads out of bounds must be {}", *tensor.element);
}

void check_tensor_size(State& s, const Instruction& inst) {
  s.require(s.integer(inst[1]).value_or(0) < rank_of(s, s.type_of(inst[0])).value_or(UINT64_MAX),
            "the dimension must be below the tensor's rank");
}

}  // namespace whittle::spirv::validation
