#include "spirv/analysis/known_bits.h"

#include "spirv/analysis/integer_operations.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/lanes.h"

namespace whittle::spirv {
namespace {

using core::KnownBits;

/// Vulkan's bound on the size of a subgroup.
constexpr uint64_t kMaxSubgroupSize = 128;
constexpr uint32_t kMaxJoinedCandidates = 4;

/// The extents that an entry point's modes give, with zero for one that is not fixed.
std::array<uint64_t, 3> local_size_of(const Module& module, Id function) {
  std::array<uint64_t, 3> size{};
  for (Id id : module.list(Section::ExecutionModes)) {
    if (!ExecutionModeDecl::matches(module.op(id))) continue;
    const ExecutionModeDecl mode(module[id]);
    const bool has_ids = mode.mode() == spv::ExecutionMode::LocalSizeId;
    if (mode.function() != function || mode.parameters().size() != size.size() ||
        (!has_ids && mode.mode() != spv::ExecutionMode::LocalSize)) {
      continue;
    }
    for (size_t axis = 0; axis < size.size(); ++axis) {
      const Id extent = mode.parameters()[axis];
      size[axis] = has_ids ? integer_value(module, extent).value_or(0) : extent.index;
    }
  }
  return size;
}

}  // namespace

const BitAnalysis::Extents& BitAnalysis::workgroup_size() {
  // Entry points are looked up one by one, so very many are not worth the time.
  constexpr uint32_t kMaxEntryPoints = 16;
  if (workgroup_size_) return *workgroup_size_;
  Extents& size = workgroup_size_.emplace();
  // A library's functions may come to serve any entry point.
  if (module_.declares(spv::Capability::Linkage)) return size;
  // The built-in constant takes precedence over the modes.
  if (const Id constant = find_workgroup_size(module_)) {
    if (member_count(module_, module_.type_of(constant)) != size.size()) return size;
    for (uint32_t axis = 0; axis < size.size(); ++axis) {
      const Id extent = constant_member(module_, constant, axis);
      size[axis] = extent ? integer_value(module_, extent).value_or(0) : 0;
    }
    return size;
  }
  uint32_t count = 0;
  for (Id entry : module_.list(Section::EntryPoints)) {
    if (++count > kMaxEntryPoints) return size = {};
    const Extents own = local_size_of(module_, entry_function(module_[entry]));
    for (size_t axis = 0; axis < size.size(); ++axis) {
      const bool is_open = own[axis] == 0 || (count > 1 && size[axis] == 0);
      size[axis] = is_open ? 0 : std::max(size[axis], own[axis]);
    }
  }
  return size;
}

KnownBits BitAnalysis::of_built_in(const Inst& load, uint32_t lane) {
  const KnownBits unknown = KnownBits::anything(shape(module_, load.type).width);
  Id variable = load.pointer();
  if (const Inst& chain = module_[variable]; is_access_chain(chain.op) && chain.count == 2) {
    variable = chain.pointer();
    lane = std::min<uint64_t>(integer_value(module_, chain.indices()[0]).value_or(~0U), ~0U);
  }
  if (!has_trait(module_, module_[variable], kBuiltIn) || module_.is_kernel) return unknown;
  const auto below = [&](uint64_t count) {
    const bool is_bound = count != 0 && count <= unknown.high;
    return is_bound ? KnownBits::between(unknown.width, 0, count - 1) : unknown;
  };
  using enum spv::BuiltIn;
  switch (static_cast<spv::BuiltIn>(
      decoration_value(module_, variable, spv::Decoration::BuiltIn).value_or(~0U))) {
    case LocalInvocationId: return lane < 3 ? below(workgroup_size()[lane]) : unknown;
    case LocalInvocationIndex: {
      const auto [x, y, z] = workgroup_size();
      return std::max({x, y, z}) <= UINT16_MAX ? below(x * y * z) : unknown;
    }
    case SubgroupLocalInvocationId: return below(kMaxSubgroupSize);
    case SubgroupSize: return KnownBits::between(unknown.width, 1, kMaxSubgroupSize);
    default: return unknown;
  }
}

KnownBits BitAnalysis::of_choice(const Inst& choice, uint32_t lane, uint32_t depth) {
  const KnownBits unknown = KnownBits::anything(shape(module_, choice.type).width);
  const std::span<const Id> candidates = candidates_of(choice);
  if (candidates.empty() || candidates.size() > kMaxJoinedCandidates ||
      (choice.op == Op::Phi && !is_join_phi(module_, choice))) {
    return unknown;
  }
  // Choices fan out, so each uses up two levels.
  depth -= std::min(depth, 1U);
  KnownBits known = look_back(candidates.front(), lane, depth);
  for (Id other : candidates.subspan(1)) {
    if (!known.is_anything()) known = join(known, look_back(other, lane, depth));
  }
  return known;
}

KnownBits BitAnalysis::look_back(Id value, uint32_t lane, uint32_t depth) {
  using core::Opcode;
  value = module_.resolve(value);
  const Inst& inst = module_[value];
  const Shape type = shape(module_, inst.type);
  const uint32_t width = type.width;
  if (type.scalar != Scalar::Int) return KnownBits::anything(64);
  if (inst.op == Op::ConstantComposite) return look_back(inst[lane], 0, depth);
  if (inst.is_constant) {
    const bool is_one_word = inst.op == Op::Constant && width == 32;
    return KnownBits::constant(width,
                               is_one_word ? inst.word(0) : constant_lane(module_, value, lane));
  }
  // A device may compute a RelaxedPrecision integer in 16 bits, and extend it either way.
  if (depth-- == 0 || has_trait(module_, inst, kRelaxedPrecision | kOpaqueMeaning)) {
    return KnownBits::anything(width);
  }
  const auto operand = [&](uint32_t index) { return look_back(inst[index], lane, depth); };
  const auto apply = [&](Opcode opcode, const KnownBits& a, uint32_t index) {
    return compute({opcode, width}, a, operand(index));
  };
  if (const std::optional<BinaryForm> form = binary_form(inst.op)) {
    const KnownBits left = operand(0);
    const bool spreads_unknown = is_one_of(inst.op, Op::IAdd, Op::ISub, Op::BitwiseXor);
    return spreads_unknown && left.is_anything() ? left : apply(form->opcode, left, 1);
  }
  switch (inst.op) {
    case Op::Load: return of_built_in(inst, lane);
    case Op::Select:
    case Op::Phi: return of_choice(inst, lane, depth);
    case Op::GlslUClamp:
    case Op::GlslSClamp: {
      const bool is_signed = inst.op == Op::GlslSClamp;
      const Opcode order = is_signed ? Opcode::kSLessEqual : Opcode::kULessEqual;
      // Crossed bounds leave the result undefined.
      if (apply(order, operand(1), 2).only_value() != 1) break;
      const KnownBits raised = apply(is_signed ? Opcode::kSMax : Opcode::kUMax, operand(0), 1);
      return apply(is_signed ? Opcode::kSMin : Opcode::kUMin, raised, 2);
    }
    case Op::UConvert:
    case Op::SConvert: {
      const KnownBits source = operand(0);
      const Opcode opcode = inst.op == Op::UConvert ? Opcode::kZeroExtend : Opcode::kSignExtend;
      return compute({opcode, source.width, width}, source, source);
    }
    case Op::Bitcast:
      if (!shape_of(module_, Unary(inst).operand()).same_bits(type)) break;
      return operand(0);
    case Op::BitFieldUExtract: {
      const auto offset = integer_value(module_, BitField(inst).offset());
      const auto size = integer_value(module_, BitField(inst).size());
      if (!offset || !size || *offset > width || *size > width - *offset) break;
      return KnownBits::between(width, 0, low_bits(*size));
    }
    case Op::CompositeExtract: {
      const Extract extract(inst);
      if (extract.depth() != 1 || !shape_of(module_, extract.composite()).is_vector()) break;
      return look_back(extract.composite(), extract.first_index(), depth);
    }
    case Op::CompositeConstruct:
    case Op::CompositeInsert:
    case Op::VectorShuffle: {
      const LaneSource source = trace_lane(module_, value, lane);
      if (source.scalar) return look_back(source.scalar, 0, depth);
      return look_back(source.vector, source.index, depth);
    }
    default: break;
  }
  return KnownBits::anything(width);
}

}  // namespace whittle::spirv
