#pragma once

// Names for the operands of what stands outside functions, as views.h has for what is in them.
//
//   ImageType(module[id]).dim()
//   module.set(ArrayType(module[id]).length(), make_uint(module, 4));

#include <optional>

#include "spirv/grammar/operand_values.h"
#include "spirv/ir/views.h"

namespace whittle::spirv {

// Types.

struct NumberType : InstView<Op::TypeInt, Op::TypeFloat> {
  using InstView::InstView;
  uint32_t width() const { return inst.word(0); }
  bool is_signed() const { return inst.op == Op::TypeInt && inst.word(1) != 0; }
  /// Whether it is a float in another format than IEEE 754's, such as BFloat16.
  bool has_encoding() const { return inst.op == Op::TypeFloat && inst.count > 1; }
};

struct VectorType : InstView<Op::TypeVector> {
  using InstView::InstView;
  Id component() const { return inst[0]; }
  uint32_t lanes() const { return inst.word(1); }
};

/// A vector whose number of lanes is a constant or a specialization constant.
struct LongVectorType : InstView<Op::TypeVectorIdEXT> {
  using InstView::InstView;
  Id lanes() const { return inst[1]; }
};

struct MatrixType : InstView<Op::TypeMatrix> {
  using InstView::InstView;
  Id column() const { return inst[0]; }
  uint32_t columns() const { return inst.word(1); }
};

struct ArrayType : InstView<Op::TypeArray, Op::TypeRuntimeArray> {
  using InstView::InstView;
  const Id& element() const { return inst.operand(0); }
  bool has_length() const { return inst.op == Op::TypeArray; }
  /// A constant or a specialization constant.
  const Id& length() const { return inst.operand(1); }
};

struct StructType : InstView<Op::TypeStruct> {
  using InstView::InstView;
  std::span<const Id> members() const { return inst.args(); }
};

struct PointerType : InstView<Op::TypePointer, Op::TypeUntypedPointerKHR> {
  using InstView::InstView;
  spv::StorageClass storage() const { return inst.enumerant<spv::StorageClass>(0); }
  /// None for an untyped pointer.
  Id pointee() const { return inst.op == Op::TypePointer ? inst[1] : Id{}; }
};

struct ForwardPointer : InstView<Op::TypeForwardPointer> {
  using InstView::InstView;
  const Id& pointer_type() const { return inst.operand(0); }
};

struct FunctionType : InstView<Op::TypeFunction> {
  using InstView::InstView;
  Id result() const { return inst[0]; }
  std::span<const Id> parameters() const { return inst.args(1); }
};

struct ImageType : InstView<Op::TypeImage> {
  using InstView::InstView;
  spv::Dim dim() const { return inst.enumerant<spv::Dim>(1); }
  bool is_arrayed() const { return inst.word(3) != 0; }
  bool is_multisampled() const { return inst.word(4) != 0; }
  /// Whether it is known to be used without a sampler.
  bool is_storage() const { return inst.word(5) == 2; }
  spv::ImageFormat format() const { return inst.enumerant<spv::ImageFormat>(6); }
};

struct SampledImageType : InstView<Op::TypeSampledImage> {
  using InstView::InstView;
  Id image() const { return inst[0]; }
};

// Functions, variables and constants.

struct FunctionDecl : InstView<Op::Function> {
  using InstView::InstView;
  /// The bits of spv::FunctionControlMask.
  const uint32_t& control() const { return inst.operand(0).index; }
  bool has(spv::FunctionControlMask bit) const { return has_bit(control(), bit); }
  /// The OpTypeFunction. The instruction's own type is that of the result.
  const Id& signature() const { return inst.operand(1); }
};

/// A global or local variable.
struct VariableDecl : InstView<Op::Variable, Op::UntypedVariableKHR> {
  using InstView::InstView;
  spv::StorageClass storage() const { return inst.enumerant<spv::StorageClass>(0); }
  bool is_untyped() const { return inst.op == Op::UntypedVariableKHR; }
  /// What an untyped variable says that it holds, or none.
  Id data_type() const { return is_untyped() && inst.count > 1 ? inst[1] : Id{}; }
  /// None if it has none.
  Id initializer() const { return inst.count > 1 + is_untyped() ? inst[1 + is_untyped()] : Id{}; }
};

struct SpecOperation : InstView<Op::SpecConstantOp> {
  using InstView::InstView;
  Op opcode() const { return inst.enumerant<Op>(0); }
  std::span<const Id> operands() const { return inst.args(1); }
};

// Annotations. Their nodes have no target operand; see annotations.h.

struct DecorationNode
    : InstView<Op::Decorate, Op::DecorateId, Op::DecorateString, Op::MemberDecorate,
               Op::MemberDecorateString, Op::MemberDecorateIdEXT> {
  using InstView::InstView;
  bool is_on_member() const {
    return is_one_of(inst.op, Op::MemberDecorate, Op::MemberDecorateString,
                     Op::MemberDecorateIdEXT);
  }
  const uint32_t& member() const {
    assert(is_on_member());
    return inst.operand(0).index;
  }
  spv::Decoration kind() const { return inst.enumerant<spv::Decoration>(is_on_member()); }
  std::span<const Id> parameters() const { return inst.args(1 + is_on_member()); }
  /// The first parameter, if there is one.
  std::optional<uint32_t> value() const {
    return parameters().empty() ? std::nullopt : std::optional(parameters().front().index);
  }
  // LinkageAttributes.
  std::string_view linkage_name() const { return inst.string(1); }
  spv::LinkageType linkage_type() const { return inst.enumerant<spv::LinkageType>(inst.count - 1); }
};

struct NameNode : InstView<Op::Name, Op::MemberName> {
  using InstView::InstView;
  bool is_on_member() const { return inst.op == Op::MemberName; }
  const uint32_t& member() const {
    assert(is_on_member());
    return inst.operand(0).index;
  }
  std::string_view text() const { return inst.string(is_on_member()); }
};

// The sections before the globals.

struct CapabilityDecl : InstView<Op::Capability> {
  using InstView::InstView;
  spv::Capability capability() const { return inst.enumerant<spv::Capability>(0); }
};

/// An instruction whose only operand is a string.
struct StringDecl : InstView<Op::Extension, Op::ExtInstImport, Op::String> {
  using InstView::InstView;
  std::string_view text() const { return inst.string(0); }
};

struct MemoryModelDecl : InstView<Op::MemoryModel> {
  using InstView::InstView;
  spv::AddressingModel addressing() const { return inst.enumerant<spv::AddressingModel>(0); }
  spv::MemoryModel model() const { return inst.enumerant<spv::MemoryModel>(1); }
  void set_model(Module& module, spv::MemoryModel model) const {
    module.set(inst.operand(1), literal(model));
  }
};

struct EntryPoint : InstView<Op::EntryPoint, Op::ConditionalEntryPointINTEL> {
  using InstView::InstView;
  /// A conditional entry point has its condition before all other operands.
  bool is_conditional() const { return inst.op == Op::ConditionalEntryPointINTEL; }
  spv::ExecutionModel stage() const {
    return inst.enumerant<spv::ExecutionModel>(is_conditional());
  }
  const Id& function() const { return inst.operand(1 + is_conditional()); }
  std::string_view name() const { return inst.string(2 + is_conditional()); }
  /// The Interface instruction, whose operands are the variables that the entry point lists.
  Id interface() const { return inst.link(); }
};

struct ExecutionModeDecl : InstView<Op::ExecutionMode, Op::ExecutionModeId> {
  using InstView::InstView;
  const Id& function() const { return inst.operand(0); }
  spv::ExecutionMode mode() const { return inst.enumerant<spv::ExecutionMode>(1); }
  /// Literals, or ids in an OpExecutionModeId.
  std::span<const Id> parameters() const { return inst.args(2); }
};

}  // namespace whittle::spirv
