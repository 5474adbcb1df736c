#include "spirv/lowering/robust_access.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/traversal.h"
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
  if (module.declares(VariablePointers) || module.declares(VariablePointersStorageBuffer)) {
    refuse("variable pointers");
  }
  if (module.declares(UntypedPointersKHR)) refuse("untyped pointers");
}

class Clamper {
 public:
  Clamper(Module& module, Id position) : module_(module), emit_{module, position} {}

  void clamp_chain(Inst& chain) {
    // Only the struct around a runtime array can tell its length.
    uint32_t first = 1;
    if (module_.op(value_type(module_, chain.pointer())) == Op::TypeRuntimeArray) {
      const uint32_t own_indices = chain.count - 1;
      IdList operands = path_of(module_, emit_.position);
      operands.insert(operands.begin(), root_of(module_, emit_.position));
      module_.set_operands(chain, operands);
      first = chain.count - own_indices;
    }
    Id outer;
    Id type = value_type(module_, chain.pointer());
    for (uint32_t at = 1; at < chain.count; ++at) {
      Id& index = chain.operand(at);
      const uint64_t member = integer_value(module_, index).value_or(0);
      if (at >= first && module_.op(type) != Op::TypeStruct) {
        index = clamp_index(chain, at, outer, type);
      }
      outer = std::exchange(type, member_type(module_, type, member));
    }
  }

  void clamp_texel(Inst& pointer) {
    constexpr uint32_t kCoordinate = 1;
    constexpr uint32_t kSample = 2;
    constexpr uint32_t kCubeFaces = 6;
    const Id image_type = value_type(module_, pointer[0]);
    const bool is_cube = module_[image_type][1] == literal(spv::Dim::Cube);
    const bool is_arrayed = module_[image_type].word(3) != 0;
    const bool is_multisampled = module_[image_type].word(4) != 0;
    const Id type = module_.type_of(pointer[kCoordinate]);
    const Id scalar = lane_type(module_, type);
    add_capability(module_, spv::Capability::ImageQuery);

    const Id image = emit_(Op::Load, image_type, {pointer[0]});
    if (has_trait(module_, module_[pointer[0]], kNonUniform)) {
      decorate(module_, image, spv::Decoration::NonUniform);
    }
    const Id size_type = is_cube && !is_arrayed ? vector_type(module_, scalar, 2) : type;
    Id size = emit_(Op::ImageQuerySize, size_type, {image});
    if (is_cube) {
      Id faces = make_splat(module_, scalar, kCubeFaces);
      if (is_arrayed) faces = emit_(Op::IMul, scalar, {faces, emit_.extract(size, 2)});
      size = emit_(Op::CompositeConstruct, type,
                   {emit_.extract(size, 0), emit_.extract(size, 1), faces});
    }
    pointer.operand(kCoordinate) = clamp_below(pointer[kCoordinate], size);
    if (!is_multisampled) return;
    const Id samples = emit_(Op::ImageQuerySamples, module_.type_of(pointer[kSample]), {image});
    pointer.operand(kSample) = clamp_below(pointer[kSample], samples);
  }

 private:
  Id clamp_index(const Inst& chain, uint32_t at, Id outer, Id type) {
    const Id index = chain[at];
    if (const std::optional<uint32_t> count = member_count(module_, type)) {
      return clamp_to_constant(index, std::max(*count, 1U) - 1);
    }
    if (module_.op(type) == Op::TypeRuntimeArray && module_.op(outer) != Op::TypeStruct) {
      refuse("an array of descriptors that has no length");
    }
    if (integer_value(module_, index) == 0) return index;
    if (module_.op(type) == Op::TypeArray || module_.op(type) == Op::TypeVectorIdEXT) {
      return clamp_below(index, module_[type][1]);
    }
    if (module_.op(type) == Op::TypeCooperativeMatrixKHR) {
      return clamp_below(index, emit_(Op::CooperativeMatrixLengthKHR, uint_type(module_), {type}));
    }
    if (module_.op(type) != Op::TypeRuntimeArray)
      refuse("an Op" + std::string(name(module_.op(type))));

    Id block = chain.pointer();
    if (at > 2) {
      block = emit_(Op::AccessChain, pointer_type(module_, storage_of(module_, block), outer),
                    Operands(chain.args().first(at - 1)));
      module_[block].decorations = chain.decorations;
    }
    const Id member = literal(*integer_value(module_, chain[at - 1]));
    return clamp_below(
        index, emit_(Op::ArrayLength, uint_type(module_), {block, member}, literals_from(1)));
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
};

}  // namespace

void clamp_accesses(Module& module) {
  check_module(module);
  for_each_in_bodies(module, [&](Id id, Inst& inst) {
    if (is_access_chain(inst.op)) Clamper(module, id).clamp_chain(inst);
    if (inst.op == Op::ImageTexelPointer) Clamper(module, id).clamp_texel(inst);
  });
}

}  // namespace whittle::spirv
