#pragma once

// Names for the operands of the instructions in functions, and for the parts of regions.
//
//   if (inst.op == Op::CompositeExtract) visit(Extract(inst).composite());
//   module.set(LoopPhi(module[phi]).back_value(), next);
//
// A view is a reference and costs nothing. Checked builds assert that the opcode fits it. Loads,
// stores and plain access chains are so common that `Inst` itself names their operands.

#include "spirv/ir/regions.h"

namespace whittle::spirv {

/// The base of the views of instructions with one of these opcodes, or with any if none is given.
template <Op... kOps>
struct InstView {
  explicit InstView(const Inst& viewed) : inst(viewed) { assert(matches(viewed.op)); }
  static constexpr bool matches(Op op) { return sizeof...(kOps) == 0 || ((op == kOps) || ...); }

  const Inst& inst;
};

// Operations. Unary includes conversions, CopyObject, CopyLogical and ReturnValue.

struct Unary : InstView<> {
  using InstView::InstView;
  const Id& operand() const { return inst.operand(0); }
};

struct Binary : InstView<> {
  using InstView::InstView;
  const Id& left() const { return inst.operand(0); }
  const Id& right() const { return inst.operand(1); }
};

struct Select : InstView<Op::Select> {
  using InstView::InstView;
  const Id& condition() const { return inst.operand(0); }
  const Id& if_true() const { return inst.operand(1); }
  const Id& if_false() const { return inst.operand(2); }
  std::span<const Id> choices() const { return inst.args(1); }
};

struct Clamp : InstView<Op::GlslUClamp, Op::GlslSClamp, Op::GlslFClamp, Op::GlslNClamp> {
  using InstView::InstView;
  const Id& least() const { return inst.operand(1); }
  const Id& most() const { return inst.operand(2); }
};

struct Mix : InstView<Op::GlslFMix> {
  using InstView::InstView;
  const Id& from() const { return inst.operand(0); }
  const Id& to() const { return inst.operand(1); }
  const Id& weight() const { return inst.operand(2); }
};

struct BitField : InstView<Op::BitFieldInsert, Op::BitFieldSExtract, Op::BitFieldUExtract> {
  using InstView::InstView;
  Id offset() const { return inst[inst.count - 2]; }
  Id size() const { return inst[inst.count - 1]; }
};

// Composites. A path holds literals.

struct Extract : InstView<Op::CompositeExtract> {
  using InstView::InstView;
  const Id& composite() const { return inst.operand(0); }
  std::span<const Id> path() const { return inst.args(1); }
  uint32_t first_index() const { return inst.word(1); }
  uint32_t depth() const { return inst.count - 1U; }
};

struct Insert : InstView<Op::CompositeInsert> {
  using InstView::InstView;
  const Id& object() const { return inst.operand(0); }
  const Id& composite() const { return inst.operand(1); }
  std::span<const Id> path() const { return inst.args(2); }
  uint32_t first_index() const { return inst.word(2); }
};

struct Shuffle : InstView<Op::VectorShuffle> {
  using InstView::InstView;
  const Id& first() const { return inst.operand(0); }
  const Id& second() const { return inst.operand(1); }
  /// A literal for each lane of the result. It counts through the lanes of both vectors.
  std::span<const Id> components() const { return inst.args(2); }
  uint32_t component(uint32_t lane) const { return inst.word(2 + lane); }
};

struct DynamicExtract : InstView<Op::VectorExtractDynamic> {
  using InstView::InstView;
  const Id& vector() const { return inst.operand(0); }
  const Id& index() const { return inst.operand(1); }
};

struct DynamicInsert : InstView<Op::VectorInsertDynamic> {
  using InstView::InstView;
  const Id& vector() const { return inst.operand(0); }
  const Id& component() const { return inst.operand(1); }
  const Id& index() const { return inst.operand(2); }
};

// Memory.

/// A load or store, which may end in memory operands.
struct MemoryAccess : InstView<Op::Load, Op::Store> {
  using InstView::InstView;
  std::span<const Id> memory_operands() const { return inst.args(inst.op == Op::Load ? 1 : 2); }
  bool has_memory_operands() const { return !memory_operands().empty(); }
};

struct MemoryCopy : InstView<Op::CopyMemory, Op::CopyMemorySized> {
  using InstView::InstView;
  const Id& target() const { return inst.operand(0); }
  const Id& source() const { return inst.operand(1); }
  /// Of a CopyMemorySized, in bytes.
  const Id& size() const { return inst.operand(2); }
  std::span<const Id> memory_operands() const {
    return inst.args(inst.op == Op::CopyMemory ? 2 : 3);
  }
  bool has_memory_operands() const { return !memory_operands().empty(); }
};

/// A typed access chain. Those named Ptr first step over whole pointees, by their element operand.
struct Chain : InstView<Op::AccessChain, Op::InBoundsAccessChain, Op::PtrAccessChain,
                        Op::InBoundsPtrAccessChain> {
  using InstView::InstView;
  const Id& base() const { return inst.operand(0); }
  bool has_element() const { return !is_access_chain(inst.op); }
  const Id& element() const { return inst.operand(1); }
  std::span<const Id> indices() const { return inst.args(has_element() ? 2 : 1); }
  /// None if there are no indices.
  Id first_index() const { return indices().empty() ? Id{} : indices().front(); }
  bool is_in_bounds() const {
    return inst.op == Op::InBoundsAccessChain || inst.op == Op::InBoundsPtrAccessChain;
  }
};

struct UntypedChain : InstView<Op::UntypedAccessChainKHR, Op::UntypedInBoundsAccessChainKHR,
                               Op::UntypedPtrAccessChainKHR, Op::UntypedInBoundsPtrAccessChainKHR> {
  using InstView::InstView;
  const Id& base_type() const { return inst.operand(0); }
  const Id& base() const { return inst.operand(1); }
  bool has_element() const {
    return inst.op == Op::UntypedPtrAccessChainKHR ||
           inst.op == Op::UntypedInBoundsPtrAccessChainKHR;
  }
  const Id& element() const { return inst.operand(2); }
  std::span<const Id> indices() const { return inst.args(has_element() ? 3 : 2); }
};

struct ArrayLength : InstView<Op::ArrayLength> {
  using InstView::InstView;
  const Id& block() const { return inst.operand(0); }
  uint32_t member() const { return inst.word(1); }
};

struct CooperativeAccess : InstView<Op::CooperativeMatrixLoadKHR, Op::CooperativeMatrixStoreKHR> {
  using InstView::InstView;
  const Id& pointer() const { return inst.operand(0); }
  const Id& layout() const { return inst.operand(stride_position() - 1); }
  bool has_stride() const { return inst.count > stride_position(); }
  const Id& stride() const { return inst.operand(stride_position()); }
  uint32_t stride_position() const { return inst.op == Op::CooperativeMatrixLoadKHR ? 2 : 3; }
};

inline bool is_atomic(Op op) { return name(op).starts_with("Atomic"); }

struct AtomicStore : InstView<Op::AtomicStore> {
  using InstView::InstView;
  const Id& stored() const { return inst.operand(3); }
};

// Images.

/// An instruction that samples, reads, writes or queries an image, with or without a sampler.
struct ImageAccess : InstView<> {
  using InstView::InstView;
  const Id& image() const { return inst.operand(0); }
  const Id& coordinate() const { return inst.operand(1); }
};

struct SampledImage : InstView<Op::SampledImage> {
  using InstView::InstView;
  const Id& image() const { return inst.operand(0); }
  const Id& sampler() const { return inst.operand(1); }
};

struct TexelPointer : InstView<Op::ImageTexelPointer> {
  using InstView::InstView;
  const Id& image_pointer() const { return inst.operand(0); }
  const Id& coordinate() const { return inst.operand(1); }
  const Id& sample() const { return inst.operand(2); }
};

// Calls.

struct Call : InstView<Op::FunctionCall> {
  using InstView::InstView;
  const Id& callee() const { return inst.operand(0); }
  std::span<const Id> arguments() const { return inst.args(1); }
};

/// An extended instruction of a set whose instructions have no opcodes of their own in the IR.
struct Extended : InstView<Op::ExtInst, Op::DebugInst, Op::ExtInstWithForwardRefsKHR> {
  using InstView::InstView;
  const Id& set() const { return inst.operand(0); }
  uint32_t number() const { return inst.word(1); }
  std::span<const Id> arguments() const { return inst.args(2); }
};

// Control flow.

/// A phi of a Loop. It has no back value if the loop has no Latch.
struct LoopPhi : InstView<Op::Phi> {
  using InstView::InstView;
  const Id& entry_value() const { return inst.operand(0); }
  const Id& back_value() const { return inst.operand(1); }
};

/// A phi of an If's End, when each arm ends in an exit to there.
struct IfPhi : InstView<Op::Phi> {
  using InstView::InstView;
  const Id& then_value() const { return inst.operand(0); }
  const Id& else_value() const { return inst.operand(1); }
};

/// The values among which a Select or a Phi chooses.
inline std::span<const Id> candidates_of(const Inst& choice) {
  return choice.op == Op::Select ? Select(choice).choices() : choice.args();
}

struct Exit : InstView<Op::Exit> {
  using InstView::InstView;
  Id label() const { return inst.link(); }
};

inline bool is_exit_to(const Inst& inst, Id label) {
  return inst.op == Op::Exit && inst.link() == label;
}

struct Latch : InstView<Op::Latch> {
  using InstView::InstView;
  Id loop() const { return inst.link(); }
  bool is_conditional() const { return inst.count > 0; }
  const Id& condition() const { return inst.operand(0); }
  /// The value of the condition for which the loop goes on.
  bool repeats_when() const { return inst.word(1) != 0; }
  void set_repeats_when(Module& module, bool value) const {
    module.set(inst.operand(1), literal(value));
  }
};

/// The base of the views of regions, which are made from the id of the opener.
template <Op... kOps>
struct RegionView : InstView<kOps...> {
  RegionView(const Module& owner, Id id)
      : InstView<kOps...>(owner[id]), module(owner), opener(id) {}
  Id end() const { return this->inst.link(); }

  const Module& module;
  Id opener;
};

struct IfRegion : RegionView<Op::If> {
  using RegionView::RegionView;
  const Id& condition() const { return inst.operand(0); }
  uint32_t control() const { return inst.word(1); }
  bool has_weights() const { return inst.count > 2; }
  std::span<const Id> weights() const { return inst.args(2); }
  /// Takes time for each instruction directly in the first arm.
  Id else_marker() const { return next_arm(module, opener); }
};

struct CasesRegion : RegionView<Op::Cases> {
  using RegionView::RegionView;
  const Id& selector() const { return inst.operand(0); }
  uint32_t words_per_literal() const {
    return module[module.type_of(selector())].word(0) > 32 ? 2 : 1;
  }
  uint32_t control() const { return inst.word(1); }
};

struct LoopRegion : RegionView<Op::Loop> {
  using RegionView::RegionView;
  const uint32_t& control() const { return inst.operand(0).index; }
  bool has_hint(spv::LoopControlMask hint) const { return has_bit(control(), hint); }
  /// Takes time for each instruction directly in the body.
  Id continuing() const { return next_arm(module, opener); }
  /// A loop whose Continuing cannot be reached has none.
  bool has_latch() const { return module.op(module.prev(end())) == Op::Latch; }
  Id latch_id() const { return module.prev(end()); }
  Latch latch() const { return Latch(module[latch_id()]); }
};

}  // namespace whittle::spirv
