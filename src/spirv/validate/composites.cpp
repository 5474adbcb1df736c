// Making composites, and taking them apart.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

const Type& type_along(State& s, const Type& whole, std::span<const uint32_t> path) {
  constexpr uint32_t kMostIndexes = 255;
  s.require(!path.empty() && path.size() <= kMostIndexes, "it has {} indexes, but needs 1 to {}",
            path.size(), kMostIndexes);
  const Type* type = &whole;
  for (const uint32_t index : path) {
    const Type* part = part_of(*type, index);
    if (part == nullptr) [[unlikely]] {
      s.require(is_composite(*type), "the indexes go on into {}, which has no parts", *type);
      s.refuse("the index {} is outside {}, which has {} parts", index, *type, type->count);
    }
    type = part;
  }
  return *type;
}

bool is_continued(const State& s) {
  return is_any(s.next_opcode(), Op::ConstantCompositeContinuedINTEL,
                Op::SpecConstantCompositeContinuedINTEL, Op::CompositeConstructContinuedINTEL);
}

void check_constituent(State& s, uint32_t id, const Type& needed) {
  const Type& type = s.type_of(id);
  s.require(type == needed, "the constituent {} is {}, where {} is needed", Named{id}, type,
            needed);
}

/// A vector may be put together from smaller ones.
void check_vector_pieces(State& s, const Instruction& inst) {
  const Type& vector = *inst.type;
  s.require(inst.count >= 2 || vector.op == Op::TypeVectorIdEXT || s.has(Capability::LongVectorEXT),
            "a vector is made of two constituents at least");
  uint64_t lanes = 0;
  bool is_known = vector.lanes != 0;
  for (const uint32_t id : inst.from(0)) {
    const Type& piece = s.type_of(id);
    s.require(piece.scalar == vector.scalar && !piece.is(kMatrix | kCooperativeMatrix),
              "the constituent {} is {}, but must be {} or a vector of those", Named{id}, piece,
              *vector.scalar);
    lanes += piece.is(kVectors) ? piece.lanes : 1;
    is_known &= !piece.is(kVectors) || piece.lanes != 0;
  }
  s.require(!is_known || lanes == vector.lanes,
            "the constituents have {} components, but the result has {}", lanes, vector.lanes);
}

}  // namespace

void check_constituents(State& s, const Instruction& inst) {
  const Type& type = *inst.type;
  if (type.op == Op::TypeTensorARM) return check_tensor_constituents(s, inst);
  s.require(is_composite(type) && type.op != Op::TypeRuntimeArray,
            "the result type is {}, but must be a composite of known size", type);
  if (is_any(inst.op, Op::CompositeConstructReplicateEXT, Op::ConstantCompositeReplicateEXT,
             Op::SpecConstantCompositeReplicateEXT)) {
    if (!type.is_struct()) return check_constituent(s, inst[0], *type.element);
    for (uint32_t i = 0; i < type.count && (i == 0 || !type.has_equal_members); ++i)
      check_constituent(s, inst[0], *type.members[i]);
    return;
  }
  const uint32_t needed = type.is(kCooperativeMatrix) ? 1 : type.count;
  s.require(inst.count == needed || (needed == 0 && !type.is_struct()) ||
                (inst.count < needed && is_continued(s)),
            "it has {} constituents, but {} needs {}", inst.count, type, needed);
  for (uint32_t i = 0; i < inst.count; ++i) check_constituent(s, inst[i], *part_of(type, i));
}

void check_construct(State& s, const Instruction& inst) {
  forbid_logical_pointer(s, *inst.type);
  if (inst.type->is(kVectors) && inst.op == Op::CompositeConstruct)
    return check_vector_pieces(s, inst);
  check_constituents(s, inst);
}

void check_extract(State& s, const Instruction& inst) {
  const Type& part = type_along(s, s.type_of(inst[0]), inst.from(1));
  s.require(part == *inst.type, "the indexes lead to {}, but the result type is {}", part,
            *inst.type);
  if (part.is(kPointer)) forbid_logical_pointer(s, part);
}

void check_insert(State& s, const Instruction& inst) {
  const Type& object = s.type_of(inst[0]);
  const Type& part = type_along(s, *inst.type, inst.from(2));
  s.require(part == object, "the indexes lead to {}, but the object is {}", part, object);
  if (part.is(kPointer)) forbid_logical_pointer(s, part);
}

void check_shuffle(State& s, const Instruction& inst) {
  constexpr uint32_t kUndefinedComponent = 0xFFFFFFFF;
  const uint64_t first = s.type_of(inst[0]).lanes;
  const uint64_t second = s.type_of(inst[1]).lanes;
  const std::span components = inst.from(2);
  s.require(components.size() == inst.type->lanes || inst.type->lanes == 0,
            "it picks {} components, but the result has {}", components.size(), inst.type->lanes);
  if (first == 0 || second == 0) return;
  for (const uint32_t component : components) {
    s.require(component < first + second || component == kUndefinedComponent,
              "there is no component {}: the two vectors have {}", component, first + second);
  }
}

void check_copy_object(State& s, const Instruction& inst) {
  check_combined_use(s, inst[0]);
  const Definition& original = s[inst[0]];
  Definition& copy = s[inst.result];
  copy.origin = original.origin;
  copy.traits |= original.traits & kIsVariablePointer;
}

void check_copy_logical(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  s.require(from != *inst.type, "the result has the operand's own type; use OpCopyObject");
  s.require(logically_match(s, from, *inst.type), "the operand is {}, whose parts do not match {}",
            from, *inst.type);
}

void check_transpose(State& s, const Instruction& inst) {
  const Type& from = s.type_of(inst[0]);
  s.require(from.lanes == inst.type->count && from.count == inst.type->lanes,
            "the result must have {} columns of {}, but is {}", from.lanes, from.count, *inst.type);
}

}  // namespace whittle::spirv::validation
