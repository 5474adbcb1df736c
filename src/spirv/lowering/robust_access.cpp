#include "spirv/lowering/robust_access.h"

#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/traversal.h"
#include "spirv/lowering/explicit_layout.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

[[noreturn]] void refuse(const std::string& cause) {
  throw Error("--graphics-robust-access cannot bound " + cause);
}

void check_module(const Module& module) {
  using enum spv::Capability;
  if (module.declares(Kernel) ||
      memory_model(module).addressing() != spv::AddressingModel::Logical) {
    refuse("physical addresses");
  }
  // VariablePointers implies this capability.
  if (module.declares(VariablePointersStorageBuffer)) refuse("variable pointers");
}

/// How to reach the block that ends in a runtime array. Only that block can tell the array's
/// length.
struct EnclosingBlock {
  Id chain;            ///< The access chain that enters the block, or none.
  uint32_t depth = 0;  ///< How many of its indices lead to the block.
  Id type;
};

/// What certainly lies where a pointer leads.
struct Target {
  LaidOutType object;
  bool is_descriptor = false;  ///< It is a whole buffer, or an array of them.
  EnclosingBlock block;        ///< For a runtime array.
};

class Clamper {
 public:
  explicit Clamper(Module& module) : module_(module), emit_{module, {}}, targets_(module) {}

  void visit(Id id) {
    Inst& inst = module_[id];
    emit_.position = id;
    if (is_access_chain(inst.op)) {
      clamp_chain(id, target_of(inst.pointer()), inst.indices());
    } else if (UntypedChain::matches(inst.op)) {
      const UntypedChain chain(inst);
      if (chain.has_element()) refuse("an Op" + std::string(name(inst.op)));
      clamp_chain(id, reinterpret(id, target_of(chain.base()), chain.base_type()), chain.indices());
    } else if (inst.op == Op::CopyObject && is_pointer(module_, inst.type)) {
      const Target target = target_of(Unary(inst).operand());
      targets_[id] = target;
    } else if (inst.op != Op::DebugInst && inst.op != Op::UntypedArrayLengthKHR) {
      inst.for_each_id([&](Id operand) {
        if (module_.op(module_.type_of(operand)) != Op::TypeUntypedPointerKHR) return;
        check_untyped_access(inst, operand);
      });
      if (inst.op == Op::ImageTexelPointer) clamp_texel(TexelPointer(inst));
    }
  }

 private:
  Target target_of(Id pointer) const {
    if (const Target* known = targets_.find(pointer)) return *known;
    const Inst& inst = module_[pointer];
    const Id type = inst.op == Op::UntypedVariableKHR ? VariableDecl(inst).data_type()
                                                      : value_type(module_, pointer);
    if (!type)
      refuse("an untyped pointer to unknown data, such as a parameter or a descriptor heap");
    const spv::StorageClass storage = storage_of(module_, pointer);
    return {.object = {type},
            .is_descriptor = storage == spv::StorageClass::StorageBuffer ||
                             storage == spv::StorageClass::Uniform};
  }

  /// An untyped pointer may be used as any type. No index can bound that, so the type must fit.
  void check_fit(std::optional<uint64_t> bytes, LaidOutType object) const {
    if (!bytes || *bytes > extent_of(module_, object).value_or(0)) {
      refuse("an untyped pointer that is used for more bytes than it is known to point to");
    }
  }
  void check_fit(Id type, LaidOutType object) const {
    if (type != object.type) check_fit(extent_of(module_, {type}), object);
  }

  void check_untyped_access(const Inst& inst, Id pointer) const {
    const LaidOutType object = target_of(pointer).object;
    switch (inst.op) {
      case Op::Store: return check_fit(module_.type_of(inst.stored()), object);
      case Op::AtomicStore: return check_fit(module_.type_of(AtomicStore(inst).stored()), object);
      case Op::CopyMemory: {
        const MemoryCopy copy(inst);
        const Id other = pointer == copy.source() ? copy.target() : copy.source();
        return check_fit(value_type(module_, other), object);
      }
      case Op::CopyMemorySized:
        return check_fit(integer_value(module_, MemoryCopy(inst).size()), object);
      default:
        if (inst.op == Op::Load || is_atomic(inst.op)) return check_fit(inst.type, object);
        refuse("an untyped pointer in an Op" + std::string(name(inst.op)));
    }
  }

  /// What the untyped `chain` indexes, which takes `target` to be a `type`.
  Target reinterpret(Id chain, Target target, Id type) const {
    if (type == target.object.type) return target;
    if (module_.op(type) != Op::TypeRuntimeArray) {
      check_fit(type, target.object);
      return {.object = {type}, .is_descriptor = target.is_descriptor};
    }
    // The length of the declared array holds for another one with the same start and stride.
    if (module_.op(target.object.type) == Op::TypeStruct) {
      const auto offsets = member_decorations(module_, target.object.type, spv::Decoration::Offset);
      if (offsets.size() == 1 && offsets.front() == 0) target = enter(target, chain, 0, 0);
    }
    const auto stride_of = [&](Id array) {
      return decoration_value(module_, array, spv::Decoration::ArrayStride);
    };
    if (!target.block.chain || stride_of(type) != stride_of(target.object.type)) {
      refuse("an untyped pointer that is used as a runtime array whose length is not known");
    }
    check_fit(type, target.object);
    if (type != target.object.type) target.object = {type};
    return target;
  }

  /// The part of `whole` at `index`, which `depth` indices precede in `chain`.
  Target enter(const Target& whole, Id chain, uint32_t depth, uint64_t index) const {
    const Id type = whole.object.type;
    Target part{.object = part_of(module_, whole.object, index),
                .is_descriptor = whole.is_descriptor && is_array_type(module_, type)};
    if (whole.is_descriptor && module_.op(type) == Op::TypeStruct &&
        module_.op(part.object.type) == Op::TypeRuntimeArray) {
      part.block = {chain, depth, type};
    }
    return part;
  }

  void clamp_chain(Id chain, Target target, std::span<const Id> indices) {
    for (uint32_t depth = 0; depth < indices.size(); ++depth) {
      const Id& index = indices[depth];
      if (module_.op(module_.type_of(index)) != Op::TypeInt) refuse("an index that is no integer");
      const uint64_t member = integer_value(module_, index).value_or(~0U);
      if (module_.op(target.object.type) != Op::TypeStruct)
        module_.set(index, clamp_index(index, target));
      target = enter(target, chain, depth, member);
      if (!target.object.type) refuse("an index into a member that does not exist");
    }
    targets_[chain] = target;
  }

  void clamp_texel(TexelPointer pointer) {
    constexpr uint32_t kCubeFaces = 6;
    const Id image_type = value_type(module_, pointer.image_pointer());
    if (module_.op(image_type) != Op::TypeImage) refuse("a texel pointer into what is no image");
    const ImageType kind(module_[image_type]);
    const bool is_cube = kind.dim() == spv::Dim::Cube;
    const Id type = module_.type_of(pointer.coordinate());
    const Id scalar = lane_type(module_, type);
    add_capability(module_, spv::Capability::ImageQuery);

    const Id image = emit_(Op::Load, image_type, {pointer.image_pointer()});
    if (has_trait(module_, module_[pointer.image_pointer()], kNonUniform)) {
      decorate(module_, image, spv::Decoration::NonUniform);
    }
    const Id size_type = is_cube && !kind.is_arrayed() ? vector_type(module_, scalar, 2) : type;
    Id size = emit_(Op::ImageQuerySize, size_type, {image});
    if (is_cube) {
      Id faces = make_splat(module_, scalar, kCubeFaces);
      if (kind.is_arrayed()) faces = emit_(Op::IMul, scalar, {faces, emit_.extract(size, 2)});
      size = emit_(Op::CompositeConstruct, type,
                   {emit_.extract(size, 0), emit_.extract(size, 1), faces});
    }
    module_.set(pointer.coordinate(), clamp_below(pointer.coordinate(), size));
    if (!kind.is_multisampled()) return;
    const Id samples = emit_(Op::ImageQuerySamples, module_.type_of(pointer.sample()), {image});
    module_.set(pointer.sample(), clamp_below(pointer.sample(), samples));
  }

  Id clamp_index(Id index, const Target& target) {
    const Id type = target.object.type;
    const Op kind = module_.op(type);
    if (const std::optional<uint32_t> count = member_count(module_, type)) {
      return clamp_to_constant(index, std::max(*count, 1U) - 1);
    }
    if (kind == Op::TypeRuntimeArray && !target.block.chain) {
      refuse("an array of descriptors, or another runtime array that has no length");
    }
    if (integer_value(module_, index) == 0) return index;
    switch (kind) {
      case Op::TypeArray: return clamp_below(index, ArrayType(module_[type]).length());
      case Op::TypeVectorIdEXT: return clamp_below(index, LongVectorType(module_[type]).lanes());
      case Op::TypeRuntimeArray: return clamp_below(index, array_length(target.block));
      case Op::TypeCooperativeMatrixKHR:
        return clamp_below(index,
                           emit_(Op::CooperativeMatrixLengthKHR, uint_type(module_), {type}));
      default: refuse("an Op" + std::string(name(kind)));
    }
  }

  Id array_length(const EnclosingBlock& block) {
    const Inst& chain = module_[block.chain];
    const bool is_typed = is_access_chain(chain.op);
    Id pointer = is_typed ? chain.pointer() : UntypedChain(chain).base();
    // An untyped length needs an untyped pointer, which the base of an untyped chain need not be.
    if (block.depth > 0 || (!is_typed && value_type(module_, pointer))) {
      const size_t indices = (is_typed ? chain.indices() : UntypedChain(chain).indices()).size();
      const Id type =
          is_typed ? pointer_type(module_, storage_of(module_, pointer), block.type) : chain.type;
      pointer = emit_(chain.op, type, chain.args().first(chain.count - indices + block.depth));
      module_[pointer].decorations = chain.decorations;
      if (!is_typed && block.depth == 0)
        module_.set(UntypedChain(module_[pointer]).base_type(), block.type);
    }
    const Id member = literal(StructType(module_[block.type]).members().size() - 1);
    if (is_typed) {
      return emit_(Op::ArrayLength, uint_type(module_), {pointer, member}, literals_from(1));
    }
    return emit_(Op::UntypedArrayLengthKHR, uint_type(module_), {block.type, pointer, member},
                 literals_from(2));
  }

  /// Indices count as signed, whatever their type.
  Id clamp_to_constant(Id index, uint64_t last) {
    const Id type = module_.type_of(index);
    const uint32_t width = shape(module_, type).width;
    last = std::min(last, low_bits(width - 1));
    if (const std::optional<uint64_t> value = integer_value(module_, index)) {
      return make_splat(module_, type, std::clamp<int64_t>(sign_extend(*value, width), 0, last));
    }
    import_glsl(module_);
    return emit_(Op::GlslSClamp, type,
                 {index, make_splat(module_, type, 0), make_splat(module_, type, last)});
  }

  Id clamp_below(Id index, Id count) {
    const uint32_t index_width = shape_of(module_, index).width;
    const uint32_t count_width = shape_of(module_, count).width;
    const uint32_t width = std::max(index_width, count_width);
    const Id scalar =
        module_.intern(Op::TypeInt, {}, {literal(width), literal(0)}, literals_from(0));
    const Id type = vector_type(module_, scalar, shape_of(module_, index).lanes);
    if (index_width < width) index = emit_(Op::SConvert, type, {index});
    if (count_width < width) count = emit_(Op::UConvert, type, {count});
    import_glsl(module_);
    const Id one = make_splat(module_, type, 1);
    const Id signed_count =
        emit_(Op::GlslUClamp, type, {count, one, make_splat(module_, type, low_bits(width - 1))});
    const Id last = emit_(Op::ISub, type, {signed_count, one});
    return emit_(Op::GlslSClamp, type, {index, make_splat(module_, type, 0), last});
  }

  Module& module_;
  Emitter emit_;
  /// Of access chains and their copies.
  SideTable<Target> targets_;
};

}  // namespace

void clamp_accesses(Module& module) {
  check_module(module);
  Clamper clamper(module);
  for_each_in_bodies(module, [&](Id id, const Inst&) { clamper.visit(id); });
}

}  // namespace whittle::spirv
