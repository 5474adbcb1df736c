#include "spirv/lowering/amd_extensions.h"

#include <string>

#include "spirv/analysis/calls.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

using spv::BuiltIn;
using spv::Capability;

constexpr std::string_view kBallot = "SPV_AMD_shader_ballot";
constexpr std::string_view kGcn = "SPV_AMD_gcn_shader";
constexpr std::string_view kTrinary = "SPV_AMD_shader_trinary_minmax";

enum BallotOp : uint8_t { kSwizzle = 1, kSwizzleMasked, kWriteInvocation, kCountBelow };
enum GcnOp : uint8_t { kCubeFaceIndex = 1, kCubeFaceCoord, kTime };

std::optional<Op> standard_reduction(Op op) {
  switch (op) {
    case Op::GroupIAddNonUniformAMD: return Op::GroupNonUniformIAdd;
    case Op::GroupFAddNonUniformAMD: return Op::GroupNonUniformFAdd;
    case Op::GroupFMinNonUniformAMD: return Op::GroupNonUniformFMin;
    case Op::GroupUMinNonUniformAMD: return Op::GroupNonUniformUMin;
    case Op::GroupSMinNonUniformAMD: return Op::GroupNonUniformSMin;
    case Op::GroupFMaxNonUniformAMD: return Op::GroupNonUniformFMax;
    case Op::GroupUMaxNonUniformAMD: return Op::GroupNonUniformUMax;
    case Op::GroupSMaxNonUniformAMD: return Op::GroupNonUniformSMax;
    default: return std::nullopt;
  }
}

void use_subgroups(Module& module, Capability capability) {
  module.version = std::max(module.version, kVersion13);
  add_capability(module, capability);
}

/// The input for a built-in, which every entry point lists from now on.
Id built_in_input(Module& module, BuiltIn built_in, Id type) {
  Id input;
  for (Id id : global_variables(module)) {
    if (decoration_value(module, id, spv::Decoration::BuiltIn) == literal(built_in).index)
      input = id;
  }
  if (!input) {
    input = add_global_variable(module, spv::StorageClass::Input, type);
    decorate(module, input, spv::Decoration::BuiltIn, {literal(built_in)});
    if (only_stage(module) == spv::ExecutionModel::Fragment) {
      decorate(module, input, spv::Decoration::Flat);
    }
  }
  for (Id entry : module.list(Section::EntryPoints)) {
    Inst& interface = interface_of(module, entry);
    if (std::ranges::count(interface.args(), input) > 0) continue;
    insert_operands(module, interface, interface.count, {input});
  }
  return input;
}

/// Makes the replacement of one extended instruction.
class AmdLowering {
 public:
  AmdLowering(Module& module, Id id)
      : module_(module),
        emit_{module, id},
        type_(module.type_of(id)),
        number_(Extended(module[id]).number()),
        arguments_(Extended(module[id]).arguments()) {}

  /// The numbers run through min, max and mid, each for floats, unsigned and signed integers.
  Id trinary() {
    constexpr std::array kMin{Op::GlslFMin, Op::GlslUMin, Op::GlslSMin};
    constexpr std::array kMax{Op::GlslFMax, Op::GlslUMax, Op::GlslSMax};
    constexpr std::array kClamp{Op::GlslFClamp, Op::GlslUClamp, Op::GlslSClamp};
    if (number_ < 1 || number_ > 9) refuse();
    import_glsl(module_);
    const uint32_t kind = (number_ - 1) % 3;
    const auto of_last_two = [&](Op op) { return emit_(op, type_, {argument(1), argument(2)}); };
    if (number_ > 6) {
      return emit_(kClamp[kind], type_,
                   {argument(0), of_last_two(kMin[kind]), of_last_two(kMax[kind])});
    }
    const Op op = number_ > 3 ? kMax[kind] : kMin[kind];
    return emit_(op, type_, {argument(0), of_last_two(op)});
  }

  Id ballot() {
    const Id uint = uint_type(module_);
    use_subgroups(module_, Capability::GroupNonUniform);
    if (number_ == kCountBelow) return count_below();
    const Id self = load(BuiltIn::SubgroupLocalInvocationId, uint);
    const auto with = [&](Op op, Id value, uint32_t constant) {
      return emit_(op, uint, {value, make_uint(module_, constant)});
    };
    switch (number_) {
      case kSwizzle: {
        constexpr uint32_t kInQuad = 3;
        const Id offset = emit_(Op::VectorExtractDynamic, uint,
                                {argument(1), with(Op::BitwiseAnd, self, kInQuad)});
        return read_from(emit_(Op::IAdd, uint, {with(Op::BitwiseAnd, self, ~kInQuad), offset}));
      }
      case kSwizzleMasked: {
        constexpr uint32_t kInGroupOf32 = 31;
        const Id kept = with(Op::BitwiseOr, emit_.extract(argument(1), 0), ~kInGroupOf32);
        const Id masked = emit_(Op::BitwiseAnd, uint, {self, kept});
        const Id set = emit_(Op::BitwiseOr, uint, {masked, emit_.extract(argument(1), 1)});
        return read_from(emit_(Op::BitwiseXor, uint, {set, emit_.extract(argument(1), 2)}));
      }
      case kWriteInvocation:
        return choose(emit_(Op::IEqual, bool_type(module_), {self, argument(2)}), argument(1),
                      argument(0));
      default: refuse();
    }
  }

  Id gcn() {
    if (number_ == kCubeFaceIndex || number_ == kCubeFaceCoord) return cube_face();
    if (number_ != kTime) refuse();
    add_capability(module_, Capability::ShaderClockKHR);
    add_extension(module_, "SPV_KHR_shader_clock");
    return emit_(Op::ReadClockKHR, type_, {subgroup()});
  }

 private:
  [[noreturn]] void refuse() const {
    throw Error("AMD's extended instruction " + std::to_string(number_) +
                " is unknown or malformed");
  }

  Id argument(size_t index) const {
    if (index >= arguments_.size()) refuse();
    return arguments_[index];
  }

  Id subgroup() { return make_uint(module_, literal(spv::Scope::Subgroup).index); }

  Id load(BuiltIn built_in, Id type) {
    const Id input = built_in_input(module_, built_in, type);
    return emit_(Op::Load, value_type(module_, input), {input});
  }

  Id choose(Id condition, Id on_true, Id on_false) {
    const Id type = module_.type_of(on_true);
    if (const uint32_t lanes = shape(module_, type).lanes; lanes > 1) {
      condition = emit_(Op::CompositeConstruct, vector_type(module_, bool_type(module_), lanes),
                        IdList(lanes, condition));
    }
    return emit_(Op::Select, type, {condition, on_true, on_false});
  }

  /// An invocation that is not active gives zero.
  Id read_from(Id invocation) {
    use_subgroups(module_, Capability::GroupNonUniformBallot);
    use_subgroups(module_, Capability::GroupNonUniformShuffle);
    const IdList operands{subgroup(), make_bool(module_, true)};
    const Id active =
        emit_(Op::GroupNonUniformBallot, vector_type(module_, uint_type(module_), 4), operands);
    const Id scope = subgroup();
    const Id is_active =
        emit_(Op::GroupNonUniformBallotBitExtract, bool_type(module_), {scope, active, invocation});
    const Id value =
        emit_(Op::GroupNonUniformShuffle, type_, {subgroup(), argument(0), invocation});
    return choose(is_active, value, module_.intern(Op::ConstantNull, type_));
  }

  Id count_below() {
    use_subgroups(module_, Capability::GroupNonUniformBallot);
    const Id uint = uint_type(module_);
    const Id below = load(BuiltIn::SubgroupLtMask, vector_type(module_, uint, 4));
    const auto count = [&](Id word, uint32_t index) {
      return emit_(Op::BitCount, type_,
                   {emit_(Op::BitwiseAnd, uint, {word, emit_.extract(below, index)})});
    };
    if (shape_of(module_, argument(0)).width == 32) return count(argument(0), 0);
    const Id words = emit_(Op::Bitcast, vector_type(module_, uint, 2), {argument(0)});
    return emit_(Op::IAdd, type_,
                 {count(emit_.extract(words, 0), 0), count(emit_.extract(words, 1), 1)});
  }

  /// Vulkan's table of cube map faces; of equal axes the later one wins.
  Id cube_face() {
    if (shape_of(module_, argument(0)).lanes != 3) refuse();
    import_glsl(module_);
    const Id real = lane_type(module_, type_);
    const auto number = [&](double value) {
      return make_splat(module_, real, encode_float(value, shape(module_, real).width));
    };
    const auto compare = [&](Op op, Id a, Id b) { return emit_(op, bool_type(module_), {a, b}); };
    const auto by_sign = [&](Id value, Id negative, Id positive) {
      return choose(compare(Op::FOrdLessThan, value, number(0)), negative, positive);
    };
    const Id x = emit_.extract(argument(0), 0);
    const Id y = emit_.extract(argument(0), 1);
    const Id z = emit_.extract(argument(0), 2);
    const Id size_x = emit_(Op::GlslFAbs, real, {x});
    const Id size_y = emit_(Op::GlslFAbs, real, {y});
    const Id size_z = emit_(Op::GlslFAbs, real, {z});
    const Id size_xy = emit_(Op::GlslFMax, real, {size_x, size_y});
    const Id is_z = compare(Op::FOrdGreaterThanEqual, size_z, size_xy);
    const Id is_y = compare(Op::FOrdGreaterThanEqual, size_y, size_x);
    const auto by_axis = [&](const std::array<Id, 3>& values) {
      return choose(is_z, values[2], choose(is_y, values[1], values[0]));
    };
    if (number_ == kCubeFaceIndex) {
      const auto face = [&](Id axis, int first) {
        const Id positive = number(first);
        return by_sign(axis, number(first + 1), positive);
      };
      return by_axis({face(x, 0), face(y, 2), face(z, 4)});
    }

    const Id minus_x = emit_(Op::FNegate, real, {x});
    const Id minus_y = emit_(Op::FNegate, real, {y});
    const Id minus_z = emit_(Op::FNegate, real, {z});
    const Id side =
        emit_(Op::FMul, real, {emit_(Op::GlslFMax, real, {size_z, size_xy}), number(2)});
    const auto on_face = [&](Id offset) {
      return emit_(Op::FAdd, real, {emit_(Op::FDiv, real, {offset, side}), number(0.5)});
    };
    return emit_(Op::CompositeConstruct, type_,
                 {on_face(by_axis({by_sign(x, z, minus_z), x, by_sign(z, minus_x, x)})),
                  on_face(by_axis({minus_y, by_sign(y, minus_z, z), minus_y}))});
  }

  Module& module_;
  Emitter emit_;
  Id type_;
  uint32_t number_;
  std::span<const Id> arguments_;
};

}  // namespace

void replace_amd_extensions(Module& module) {
  bool needs_groups = false;
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    module.resolve_operands(inst);
    if (const std::optional<Op> reduction = standard_reduction(inst.op)) {
      inst.op = *reduction;
      use_subgroups(module, Capability::GroupNonUniformArithmetic);
    }
    needs_groups |= inst.op >= Op::GroupAll && inst.op <= Op::GroupSMax;
    if (inst.op != Op::ExtInst) return;
    const std::string_view set = StringDecl(module[Extended(inst).set()]).text();
    if (set == kTrinary) module.replace(id, AmdLowering(module, id).trinary());
    if (set == kBallot) module.replace(id, AmdLowering(module, id).ballot());
    if (set == kGcn) module.replace(id, AmdLowering(module, id).gcn());
  });
  for (Id id : module.list(Section::Imports)) {
    const std::string_view set = StringDecl(module[id]).text();
    if (set == kTrinary || set == kBallot || set == kGcn) module.unlink(id);
  }
  remove_extension(module, kTrinary);
  remove_extension(module, kGcn);
  // Vulkan permits the Groups capability only with this extension.
  if (!needs_groups && !module.declares(Capability::Kernel)) {
    remove_extension(module, kBallot);
    remove_capability(module, Capability::Groups);
  }
  finish_edits(module);
}

}  // namespace whittle::spirv
