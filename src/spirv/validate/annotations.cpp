// Reads the decorations into a record for each id and member. Their targets are not declared yet,
// so decorations.cpp checks those at the end.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

/// Any other decoration may be given only once for a target.
constexpr DecorationSet kRepeatable = kSetOf<Decoration::FuncParamAttr>;

constexpr DecorationSet kExclusive[] = {
    kSetOf<Decoration::Block, Decoration::BufferBlock>,
    kSetOf<Decoration::RowMajor, Decoration::ColMajor>,
    kSetOf<Decoration::Restrict, Decoration::Aliased>,
    kSetOf<Decoration::RestrictPointer, Decoration::AliasedPointer>,
    kSetOf<Decoration::Offset, Decoration::OffsetIdEXT>,
    kSetOf<Decoration::ArrayStride, Decoration::ArrayStrideIdEXT>,
    kSetOf<Decoration::FPFastMathMode, Decoration::NoContraction>,
};

constexpr DecorationSet kNotForMembers =
    kSetOf<Decoration::SpecId, Decoration::Block, Decoration::BufferBlock, Decoration::ArrayStride,
           Decoration::GLSLShared, Decoration::GLSLPacked, Decoration::CPacked, Decoration::Aliased,
           Decoration::Constant, Decoration::Uniform, Decoration::UniformId,
           Decoration::SaturatedConversion, Decoration::Index, Decoration::Binding,
           Decoration::DescriptorSet, Decoration::FuncParamAttr, Decoration::FPRoundingMode,
           Decoration::FPFastMathMode, Decoration::LinkageAttributes, Decoration::NoContraction,
           Decoration::InputAttachmentIndex, Decoration::Alignment, Decoration::MaxByteOffset,
           Decoration::AlignmentId, Decoration::MaxByteOffsetId, Decoration::NoSignedWrap,
           Decoration::NoUnsignedWrap, Decoration::NonUniform, Decoration::RestrictPointer,
           Decoration::AliasedPointer, Decoration::CounterBuffer, Decoration::ArrayStrideIdEXT>;

Decorations& record_of(State& s, uint32_t id) {
  Definition& definition = s[id];
  if (definition.decorations == 0) {
    definition.decorations = s.decorated.size();
    s.decorated.push_back({.target = id});
  }
  return s.decorated[definition.decorations];
}

WHITTLE_ALWAYS_INLINE inline void add_bits(State& s, Decorations& record, DecorationSet bits) {
  const DecorationSet repeated = record.set & bits & ~kRepeatable;
  // A group may repeat what its target has already.
  if (repeated != 0 && !record.is_in_group)
    s.refuse("the target is decorated {} twice", first_of(repeated));
  record.set |= bits;
  if (std::has_single_bit(record.set)) return;
  for (const DecorationSet pair : kExclusive) {
    if ((record.set & pair) == pair)
      s.refuse("{} and {} exclude each other", first_of(pair), first_of(pair & (pair - 1)));
  }
}

WHITTLE_ALWAYS_INLINE inline void add_decoration(State& s, Decorations& record,
                                                 Decoration decoration, uint32_t value) {
  add_bits(s, record, bit_of(decoration));
  switch (decoration) {
    case Decoration::Location: record.location = value; break;
    case Decoration::Component: record.component = value; break;
    case Decoration::Stream: record.stream = value; break;

    case Decoration::Index: record.index = value; break;
    case Decoration::Offset:
    case Decoration::OffsetIdEXT: record.offset = value; break;
    case Decoration::ArrayStride:
    case Decoration::ArrayStrideIdEXT:
    case Decoration::MatrixStride: record.stride = value; break;
    case Decoration::BuiltIn: record.builtin = static_cast<BuiltIn>(value); break;
    default: break;
  }
}

void add_group(State& s, Decorations& record, const Decorations& group) {
  record.is_in_group = true;
  add_bits(s, record, group.set);
  if (group.has<Decoration::Location>()) record.location = group.location;
  if (group.has<Decoration::Component>()) record.component = group.component;
  if (group.has<Decoration::Index>()) record.index = group.index;
  if (group.has<Decoration::Stream>()) record.stream = group.stream;
  if (group.has<Decoration::Offset, Decoration::OffsetIdEXT>()) record.offset = group.offset;
  if (group.has<Decoration::ArrayStride, Decoration::ArrayStrideIdEXT, Decoration::MatrixStride>())
    record.stride = group.stride;
  if (group.has<Decoration::BuiltIn>()) record.builtin = group.builtin;
  record.is_imported |= group.is_imported;
  record.has_fast_flag |= group.has_fast_flag;
}

void add_to_member(State& s, uint32_t target, uint32_t member, Decoration decoration,
                   uint32_t value) {
  uint32_t& last = record_of(s, target).last_of_members;
  s.member_decorations.push_back({member, decoration, value, s.at, last});
  last = s.member_decorations.size() - 1;
}

bool takes_ids(Decoration decoration) {
  return *find_enumerant(OperandKind::Decoration, static_cast<uint32_t>(decoration))
              ->parameters() == OperandKind::kId;
}

void check_parameter_order(State& s, const Instruction& inst) {
  const bool is_member = inst.op == Op::MemberDecorateIdEXT;
  const auto decoration = inst.as<Decoration>(1 + is_member);
  const uint32_t id = inst[2 + is_member];
  s.require(s.op_of(inst[0]) != Op::DecorationGroup,
            "a decoration with an id cannot be part of a group");
  if (decoration == Decoration::UniformId) check_execution_scope(s, inst.op, id);
  if (decoration == Decoration::CounterBuffer) return;
  s.require(s[id].word < s[inst[0]].word, "{} must be declared before the target", Named{id});
  if (!is_any(decoration, Decoration::ArrayStrideIdEXT, Decoration::OffsetIdEXT)) return;
  s.require(s[id].is(kIsConstant) && s.type_of(id).is_int32(),
            "{} must be a constant 32-bit integer", Named{id});
  s.require(decoration == Decoration::OffsetIdEXT || s.integer(id) != 0U,
            "a stride cannot be zero");
}

void check_group_operand(State& s, uint32_t id) {
  s.require(s.op_of(id) == Op::DecorationGroup, "{} is not a decoration group", Named{id});
}

void check_uncommon_decoration(State& s, const Instruction& inst, Decorations& record,
                               Decoration decoration) {
  s.require(decoration == Decoration::ConditionalINTEL ||
                takes_ids(decoration) == (inst.op == Op::DecorateId),
            "{} needs {}", decoration, inst.op == Op::DecorateId ? Op::Decorate : Op::DecorateId);
  if (inst.op == Op::DecorateId) s.check_later(check_parameter_order);
  s.require(!s.is_vulkan() || !is_any(decoration, Decoration::GLSLShared, Decoration::GLSLPacked),
            "Vulkan has no {}; give offsets", decoration, Vuid{"GLSLShared-04669"});
  if (decoration == Decoration::LinkageAttributes) {
    record.is_imported = inst.as<spv::LinkageType>(inst.count - 1) == spv::LinkageType::Import;
  } else if (decoration == Decoration::FPFastMathMode) {
    check_fast_math_flags(s, inst[2]);
    record.has_fast_flag = has_flag(inst[2], spv::FPFastMathModeMask::Fast);
  } else if (decoration == Decoration::FPRoundingMode) {
    s.require(!s.is_vulkan() || inst.as<spv::FPRoundingMode>(2) <= spv::FPRoundingMode::RTZ,
              "the rounding mode must be RTE or RTZ", Vuid{"FPRoundingMode-04675"});
  }
}

}  // namespace

Decoration first_of(DecorationSet set) {
  const uint32_t bit = std::countr_zero(set);
  return bit < kCoreDecorationCount ? static_cast<Decoration>(bit)
                                    : kLaterDecorations[bit - kCoreDecorationCount];
}

void check_fast_math_flags(State& s, uint32_t flags) {
  using enum spv::FPFastMathModeMask;
  s.require(!has_flag(flags, AllowTransform) ||
                (has_flag(flags, AllowContract) && has_flag(flags, AllowReassoc)),
            "AllowTransform needs AllowContract and AllowReassoc too");
}

void check_decorate(State& s, const Instruction& inst) {
  using enum Decoration;
  const auto decoration = inst.as<Decoration>(1);
  Decorations& record = record_of(s, inst[0]);
  add_decoration(s, record, decoration, inst.count > 2 ? inst[2] : 0);
  constexpr DecorationSet kCommon =
      kSetOf<RelaxedPrecision, SpecId, Block, BufferBlock, ArrayStride, BuiltIn, Flat, NonWritable,
             NonReadable, Location, Binding, DescriptorSet, NoContraction>;
  if (inst.op != Op::Decorate || (bit_of(decoration) & kCommon) == 0)
    check_uncommon_decoration(s, inst, record, decoration);
}

void check_member_decorate(State& s, const Instruction& inst) {
  const auto decoration = inst.as<Decoration>(2);
  s.require((bit_of(decoration) & kNotForMembers) == 0, "{} cannot decorate a member", decoration);
  s.require((decoration == Decoration::OffsetIdEXT) == (inst.op == Op::MemberDecorateIdEXT),
            "OffsetIdEXT, and nothing else, goes with OpMemberDecorateIdEXT");
  if (inst.op == Op::MemberDecorateIdEXT) s.check_later(check_parameter_order);
  add_to_member(s, inst[0], inst[1], decoration, inst.count > 3 ? inst[3] : 0);
}

void check_group_decorate(State& s, const Instruction& inst) {
  check_group_operand(s, inst[0]);
  const Decorations group = s.decorations_of(inst[0]);
  std::vector<uint32_t> targets(inst.operands + 1, inst.operands + inst.count);
  std::ranges::sort(targets);
  s.require(std::ranges::adjacent_find(targets) == targets.end(), "a target is listed twice");
  for (const uint32_t target : inst.from(1)) {
    s.require(s.op_of(target) != Op::DecorationGroup, "the target {} is a decoration group itself",
              Named{target});
    add_group(s, record_of(s, target), group);
  }
}

void check_group_member_decorate(State& s, const Instruction& inst) {
  check_group_operand(s, inst[0]);
  s.require(inst.count % 2 == 1, "operands are missing: each target needs its member");
  for (uint32_t at = 1; at < inst.count; at += 2) {
    s.await(inst[at]);
    add_to_member(s, inst[at], inst[at + 1], Decoration::Max, inst[0]);
  }
}

void attach_member_decorations(State& s, Type& type) {
  uint32_t index = s.decorations_of(type.id).last_of_members;
  if (index == 0) return;
  auto* members = s.arena.allocate<Decorations>(type.count);
  std::uninitialized_fill_n(members, type.count, kNoDecorations);
  const uint32_t place = s.at;
  for (; index != 0; index = s.member_decorations[index].previous) {
    const MemberDecoration& each = s.member_decorations[index];
    s.at = each.word;
    s.require(each.member < type.count, "there is no member {}: the struct has {}", each.member,
              type.count);
    if (each.decoration == Decoration::Max) {
      add_group(s, members[each.member], s.decorations_of(each.value));
    } else {
      add_decoration(s, members[each.member], each.decoration, each.value);
    }
    type.of_any_member |= members[each.member].set;
  }
  s.at = place;
  type.member_decorations = members;
  if (type.has_member<Decoration::Offset, Decoration::OffsetIdEXT, Decoration::MatrixStride,
                      Decoration::RowMajor, Decoration::ColMajor>())
    type.contents |= kHasLayout;
}

}  // namespace whittle::spirv::validation
