// The variables that an entry point lists and uses.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

bool is_input_or_output(StorageClass storage) {
  return is_any(storage, StorageClass::Input, StorageClass::Output);
}

class InterfaceCheck {
 public:
  InterfaceCheck(State& state, const EntryPoint& entry)
      : s(state), entry_(entry), stamp_(s.new_stamp()) {}

  void check_listed(uint32_t id) {
    Definition& variable = s[id];
    s.at = entry_.word;
    s.require(variable.block == Definition::kGlobalVariable,
              "{} in the interface is no variable, or not a global one", Named{id});
    const StorageClass storage = variable.type->storage;
    s.require(s.minor_version >= 4 || is_input_or_output(storage),
              "{} lies in {}, but before SPIR-V 1.4 the interface lists only inputs and outputs",
              Named{id}, storage);
    if (std::exchange(variable.last_using_block, stamp_) == stamp_) {
      s.require(s.minor_version < 4, "{} is listed twice", Named{id});
      return;
    }
    listed_.push_back(id);
    if (is_input_or_output(storage)) return check_stage_variable(id, storage);
    check_only_one(id, storage);
    if (storage == StorageClass::Workgroup) check_workgroup_variable(id);
  }

  void check_used(const Mention& use) {
    const Definition& variable = s[use.id];
    const StorageClass storage = variable.type->storage;
    s.at = use.word;
    if (variable.last_using_block != stamp_ &&
        (s.minor_version >= 4 || is_input_or_output(storage))) {
      s.refuse("the entry point '{}' uses {}, so its OpEntryPoint must list it",
               printable(entry_.name), Named{use.id});
    }
    if (!s.is_vulkan()) return;
    if (is_input_or_output(storage)) return check_builtin_use(s, entry_, use.id);
    if (s.options.before_hlsl_legalization) check_binding(s, use.id);
    if (storage == StorageClass::PushConstant) {
      s.require(++push_constants_ == 1 || s.has(Capability::PushConstantBanksNV),
                "an entry point can use only one PushConstant variable",
                Vuid{"OpEntryPoint-06674"});
    }
  }

  void finish() {
    s.at = entry_.word;
    s.require(workgroup_blocks_ == 0 || workgroup_blocks_ == workgroup_variables_,
              "either all Workgroup variables of an entry point are Blocks, or none");
    s.require(workgroup_blocks_ < 2 || workgroup_blocks_ == aliased_blocks_,
              "several Workgroup blocks overlap, so each must be decorated Aliased");
    if (s.is_vulkan()) check_locations(s, entry_, listed_);
  }

 private:
  void check_only_one(uint32_t id, StorageClass storage) {
    using enum StorageClass;
    const char* vuid = storage == IncomingRayPayloadKHR     ? "IncomingRayPayloadKHR-04700"
                       : storage == HitAttributeKHR         ? "HitAttributeKHR-04702"
                       : storage == IncomingCallableDataKHR ? "IncomingCallableDataKHR-04706"
                       : storage == PushConstant && !s.has(Capability::PushConstantBanksNV)
                           ? "OpVariable-06673"
                           : nullptr;
    if (storage != TaskPayloadWorkgroupEXT && (vuid == nullptr || !s.is_vulkan())) return;
    s.require(std::ranges::count(single_classes_, storage) == 0,
              "{} is a second variable in {}, where an entry point can have only one", Named{id},
              storage, Vuid{vuid});
    single_classes_.push_back(storage);
  }

  void check_workgroup_variable(uint32_t id) {
    // An untyped variable is always a block, and does not make the typed ones need a layout.
    if (s.type_of(id).is_untyped_pointer()) return;
    ++workgroup_variables_;
    if (!is_block(s, data_type_of(s, id))) return;
    s.require(
        s.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        "{} is a Workgroup block, which needs the capability WorkgroupMemoryExplicitLayoutKHR",
        Named{id});
    ++workgroup_blocks_;
    aliased_blocks_ += s.decorations_of(id).has<Decoration::Aliased>();
  }

  void add_builtin(BuiltIn builtin, bool is_input) {
    s.require(!s.is_vulkan() || std::ranges::count(builtins_[is_input], builtin) == 0,
              "the entry point has the built-in {} twice", builtin,
              Vuid{is_input ? "OpEntryPoint-09658" : "OpEntryPoint-09659"});
    if (s.is_vulkan()) builtins_[is_input].push_back(builtin);
  }

  void check_stage_variable(uint32_t id, StorageClass storage) {
    const bool is_input = storage == StorageClass::Input;
    const Decorations& decorations = s.decorations_of(id);
    const Type& data = data_type_of(s, id);
    const Type& inner = *data.innermost;
    s.at = s[id].word;
    if (decorations.has<Decoration::BuiltIn>()) {
      add_builtin(decorations.builtin, is_input);
      check_builtin_declaration(s, id);
    }
    if (inner.has_member<Decoration::BuiltIn>()) {
      s.require(++builtin_blocks_[is_input] == 1 || inner != data,
                "an entry point can have only one {} struct of built-ins", storage);
      for (uint32_t i = 0; i < inner.count; ++i) add_builtin(inner.of_member(i).builtin, is_input);
    }
    s.require(!data.has_member<Decoration::BuiltIn>() || is_block(s, data),
              "a struct of built-ins must be decorated Block", Vuid{"Location-04919"});
    if (data.has_member<Decoration::Offset>() && entry_.model != kTaskNv &&
        entry_.model != kMeshNv) {
      s.require(!is_input, "the members of an input cannot have offsets", Vuid{"Offset-12509"});
      s.require(s.has(Capability::TransformFeedback),
                "the members of an output have offsets only for transform feedback",
                Vuid{"Offset-04716"});
    }
    s.require(entry_.model != kMeshExt || is_input || data.is_array(),
              "a mesh shader's outputs must be arrays");
    s.require(!decorations.has<Decoration::PerPrimitiveEXT>() ||
                  entry_.model != (is_input ? kMeshExt : kFragment),
              "PerPrimitiveEXT is for a mesh shader's outputs and a fragment shader's inputs");
    if (s.is_vulkan()) check_vulkan_stage_variable(decorations, data, is_input);
  }

  void check_vulkan_stage_variable(const Decorations& decorations, const Type& data,
                                   bool is_input) {
    using D = Decoration;
    s.require(!data.holds(kHasPhysicalPointer),
              "an input or output cannot hold a pointer; pass a 64-bit integer",
              Vuid{"Input-09557"});
    if (decorations.has<D::Flat, D::NoPerspective, D::Centroid, D::Sample>()) {
      s.require(entry_.model != (is_input ? kVertex : kFragment),
                "a {} is not interpolated, and cannot be decorated for that",
                is_input ? "vertex shader's input" : "fragment shader's output",
                Vuid{is_input ? "Flat-06202" : "Flat-06201"});
    }
    if (decorations.has<D::PerVertexKHR>()) {
      s.require(entry_.model == kFragment, "PerVertexKHR is only for fragment shaders",
                Vuid{"PerVertexKHR-06777"});
      s.require(data.is_array(), "a PerVertexKHR input must be an array", Vuid{"Input-06778"});
    }

    s.require(!decorations.has<D::Index>() || entry_.model == kFragment,
              "Index is only for a fragment shader's outputs");
    const bool cannot_interpolate =
        data.is(kInteger, kScalar | kVectors) || data.is(kFloat, kScalar, kWidth64);
    s.require(
        entry_.model != kFragment || !is_input || !cannot_interpolate || decorations.has<D::Flat>(),
        "a fragment shader's input that is {} must be decorated Flat", data, Vuid{"Flat-04744"});
  }

  State& s;
  const EntryPoint& entry_;
  const uint32_t stamp_;
  SmallVector<uint32_t, 32> listed_;
  SmallVector<StorageClass, 8> single_classes_;
  std::array<SmallVector<BuiltIn, 16>, 2> builtins_;
  std::array<uint32_t, 2> builtin_blocks_{};
  uint32_t push_constants_ = 0;
  uint32_t workgroup_variables_ = 0;
  uint32_t workgroup_blocks_ = 0;
  uint32_t aliased_blocks_ = 0;
};

}  // namespace

void check_interface(State& s, const EntryPoint& entry, std::span<const Mention> used) {
  InterfaceCheck check(s, entry);
  for (const uint32_t id : entry.interface) check.check_listed(id);
  for (const Mention& use : used) check.check_used(use);
  check.finish();
}

bool is_arrayed(State& s, const EntryPoint& entry, uint32_t variable) {
  const bool is_input = s.type_of(variable).storage == StorageClass::Input;
  const Decorations& decorations = s.decorations_of(variable);
  const Type& inner = *data_type_of(s, variable).innermost;
  const bool is_per_patch =
      decorations.has<Decoration::Patch>() || inner.has_member<Decoration::Patch>();
  switch (entry.model) {
    case kTessellationControl: return !is_per_patch;
    case kTessellationEvaluation: return is_input && !is_per_patch;
    case kGeometry: return is_input;
    case kFragment: return is_input && decorations.has<Decoration::PerVertexKHR>();
    case kMeshNv:
    case kMeshExt: return !is_input && !decorations.has<Decoration::PerTaskNV>();
    default: return false;
  }
}

}  // namespace whittle::spirv::validation
