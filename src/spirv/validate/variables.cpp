// Variables: their place, their initializers, and what each storage class may hold.

#include "spirv/validate/rules.h"

namespace whittle::spirv::validation {
namespace {

struct Variable {
  uint32_t id;
  StorageClass storage;
  const Type& data;
  const Decorations& decorations;

  bool is_in(auto... classes) const { return is_any(storage, classes...); }
};

bool has_binding(const Decorations& decorations) {
  return decorations.has<Decoration::DescriptorSet>() && decorations.has<Decoration::Binding>();
}

void place_variable(State& s, const Variable& variable, Op op) {
  const ValidationLimits& limits = s.options.limits;
  const bool is_local = variable.storage == StorageClass::Function;
  if (s.in_function()) {
    s.require(is_local, "the storage class is {}, but must be Function in a function",
              variable.storage);
    s.require(s.phase == Phase::kVariables,
              "a function's variables belong in its first block, before all else");
    s.require(++s.local_variable_count <= limits.local_variables,
              "the module has more local variables than the limit of {}; see --max-local-variables",
              limits.local_variables);
    return;
  }
  if (s.section != Place::kGlobals) enter_section(s, Place::kGlobals, op);
  s.require(!is_local, "the storage class Function is only for variables in a function");
  s.require(s.global_variables.size() < limits.global_variables,
            "the module has more global variables than the limit of {}; see --max-global-variables",
            limits.global_variables);
  s.global_variables.push_back(variable.id);
  s[variable.id].block = Definition::kGlobalVariable;
}

void check_initializer(State& s, const Variable& variable, uint32_t id) {
  using enum StorageClass;
  const Definition& initializer = s[id];
  s.require(initializer.is(kIsConstant) || initializer.block == Definition::kGlobalVariable,
            "the initializer {} must be a constant or a global variable", Named{id});
  s.require(*initializer.type == variable.data, "the initializer is {}, but the variable holds {}",
            *initializer.type, variable.data);
  s.require(s.is_vulkan() ? variable.is_in(Output, Private, Function, Workgroup)
                          : !variable.is_in(Input, PushConstant, TaskPayloadWorkgroupEXT),
            "a variable in {} cannot have an initializer", variable.storage,
            Vuid{"OpVariable-04651"});
  s.require(!s.is_vulkan() || variable.storage != Workgroup || s.op_of(id) == Op::ConstantNull,
            "a Workgroup variable can only be initialized with OpConstantNull",
            Vuid{"OpVariable-04734"});
  s.require(!variable.decorations.is_imported, "an imported variable cannot have an initializer");
}

void check_booleans(State& s, const Variable& variable) {
  using enum StorageClass;
  if (variable.is_in(Input, Output)) {
    s.require(variable.decorations.has<Decoration::BuiltIn>() ||
                  variable.data.innermost->has_member<Decoration::BuiltIn>(),
              "an input or output can hold Booleans only if it is a built-in", Vuid{"Input-07290"});
    return;
  }
  s.require(!variable.is_in(Uniform, StorageBuffer, PushConstant, ShaderRecordBufferKHR,
                            AtomicCounter, Image),
            "a Boolean has no bit pattern, so it cannot lie in {}; store an integer",
            variable.storage);
}

void check_held_pointer(State& s, const Variable& variable) {
  if (s.relaxes_pointers) return;
  const Type& held = *variable.data.first_pointer;
  s.require(
      may_be_variable_pointer(s, held),
      "a variable cannot hold {}: only StorageBuffer and Workgroup ones, given VariablePointers",
      held);
  s.require(variable.is_in(StorageClass::Function, StorageClass::Private),
            "only Function and Private variables can hold pointers");
}

void check_small_numbers(State& s, const Variable& variable, uint32_t width) {
  const bool is_buffer_block =
      variable.storage == StorageClass::Uniform &&
      s.decorations_of(variable.data.innermost->id).has<Decoration::BufferBlock>();
  s.require(can_store(s, is_buffer_block ? StorageClass::StorageBuffer : variable.storage, width),
            "the module has no capability that allows {}-bit numbers in {}", width,
            variable.storage);
}

void check_contents(State& s, const Variable& variable) {
  using enum StorageClass;
  const Type& data = variable.data;
  if (data.holds(kHasBool)) check_booleans(s, variable);
  if (data.holds(kHasLogicalPointer)) check_held_pointer(s, variable);
  if (data.holds(kHasStorageOnly8)) check_small_numbers(s, variable, 8);
  if (data.holds(kHasStorageOnly16)) check_small_numbers(s, variable, 16);
  s.require(
      !data.holds(kHasCooperativeMatrix | kHasSubByteFloat) || variable.is_in(Function, Private),
      "only Function and Private variables can hold {}",
      data.holds(kHasSubByteFloat) ? "floats of 4 or 6 bits" : "cooperative matrices and vectors");
}

void check_vulkan_buffer(State& s, const Variable& variable) {
  using enum StorageClass;
  const bool is_push = variable.storage == PushConstant;
  const Type& block = is_push ? variable.data : variable.data.unarrayed();
  s.require(block.is_struct(), "a variable in {} must hold a struct{}, not {}", variable.storage,
            is_push ? "" : " or an array of structs", variable.data,
            Vuid{is_push ? "PushConstant-06808" : "Uniform-06807"});
  if (variable.storage == Uniform) {
    s.require(is_block(s, block), "{} must be decorated Block or BufferBlock", block,
              Vuid{"Uniform-06676"});
  } else {
    s.require(s.decorations_of(block.id).has<Decoration::Block>(),
              "in {}, {} must be decorated Block", variable.storage, block,
              Vuid{"PushConstant-06675"});
  }
}

void check_vulkan_runtime_array(State& s, const Variable& variable) {
  using enum StorageClass;
  constexpr Vuid kVuid{"OpTypeRuntimeArray-04680"};
  s.require(variable.data.op != Op::TypeRuntimeArray || s.has(Capability::RuntimeDescriptorArray),
            "a runtime array of descriptors needs the capability RuntimeDescriptorArray", kVuid);
  s.require(variable.is_in(StorageBuffer, Uniform, UniformConstant, ShaderRecordBufferKHR,
                           NodePayloadAMDX),
            "a variable in {} cannot hold a runtime array", variable.storage, kVuid);
}

void check_vulkan_attachment(State& s, const Variable& variable) {
  const Type& image = *variable.data.innermost;
  const auto has_dim = [&](spv::Dim dim) {
    return static_cast<spv::Dim>(image.operands[1]) == dim;
  };
  if (variable.storage == StorageClass::TileImageEXT) {
    s.require(image.op == Op::TypeImage && has_dim(spv::Dim::TileImageDataEXT),
              "TileImageEXT is only for images with the Dim TileImageDataEXT", Vuid{"None-08724"});
    return;
  }
  s.require(image.op != Op::TypeImage || has_dim(spv::Dim::Dim2D), "a tile attachment must be 2D",
            Vuid{"OpTypeImage-10693"});
  s.require(has_binding(variable.decorations),
            "a tile attachment needs a DescriptorSet and a Binding",
            Vuid{"TileAttachmentQCOM-10695"});
}

void check_vulkan_variable(State& s, const Variable& variable) {
  using enum StorageClass;
  const Type& data = variable.data;
  if (variable.is_in(Uniform, StorageBuffer, PushConstant)) check_vulkan_buffer(s, variable);
  if (variable.is_in(TileImageEXT, TileAttachmentQCOM)) check_vulkan_attachment(s, variable);
  if (data.holds(kHasRuntimeArray)) check_vulkan_runtime_array(s, variable);
  if (variable.storage == UniformConstant && !variable.decorations.has<Decoration::BuiltIn>()) {
    const Type& handle = data.unarrayed();
    s.require(
        handle.holds(kHasDescriptor) && !is_composite(handle),
        "UniformConstant is for images, samplers and other handles, and arrays of them, not for {}",
        data, Vuid{"UniformConstant-04655"});
  }
  // HLSL compilers leave unused resources without a binding. The used ones are checked later.
  if (!s.options.before_hlsl_legalization) check_binding(s, variable.id);
  if (variable.is_in(Input, Output)) {
    s.require(!data.holds(kHasBFloat16 | kHasFloat8),
              "an input or output cannot hold floats with an encoding",
              Vuid{data.holds(kHasBFloat16) ? "OpTypeFloat-10370" : "OpTypeFloat-10823"});
  } else {
    s.require(!variable.decorations.has<Decoration::Invariant>() &&
                  !data.has_member<Decoration::Invariant>(),
              "only inputs and outputs can be Invariant", Vuid{"Invariant-04677"});
  }
  check_explicit_layout(s, data, variable.storage, variable.id);
}

void check_missing_data_type(State& s, const Variable& variable) {
  using enum StorageClass;
  s.require(!variable.is_in(Function, Private, Workgroup), "a variable in {} needs a data type",
            variable.storage);
  if (!s.is_vulkan()) return;
  s.require(variable.storage == UniformConstant, "the variable needs a data type",
            Vuid{"OpUntypedVariableKHR-11167"});
  s.require(is_any(variable.decorations.builtin, BuiltIn::SamplerHeapEXT, BuiltIn::ResourceHeapEXT),
            "only a descriptor heap can do without a data type",
            Vuid{"OpUntypedVariableKHR-11347"});
}

}  // namespace

bool can_store(const State& s, StorageClass storage, uint32_t width) {
  using enum Capability;
  const auto given = [&](Capability bytes, Capability halves) {
    return s.has(width == 8 ? bytes : halves);
  };
  switch (storage) {
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer:
      return given(StorageBuffer8BitAccess, StorageBuffer16BitAccess);
    case StorageClass::Uniform:
      return given(UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess);
    case StorageClass::PushConstant: return given(StoragePushConstant8, StoragePushConstant16);
    case StorageClass::Workgroup:
      return given(WorkgroupMemoryExplicitLayout8BitAccessKHR,
                   WorkgroupMemoryExplicitLayout16BitAccessKHR);
    case StorageClass::Input:
    case StorageClass::Output: return width == 16 && s.has(StorageInputOutput16);
    default: return false;
  }
}

void check_binding(State& s, uint32_t variable) {
  using enum StorageClass;
  const Decorations& decorations = s.decorations_of(variable);
  s.require(!is_any(s.type_of(variable).storage, Uniform, UniformConstant, StorageBuffer) ||
                has_binding(decorations) || decorations.has<Decoration::BuiltIn>(),
            "the variable {} needs a DescriptorSet and a Binding", Named{variable},
            Vuid{"UniformConstant-06677"});
}

const Type& data_type_of(State& s, uint32_t variable) {
  const Type& pointer = s.type_of(variable);
  if (!pointer.is_untyped_pointer()) return *pointer.element;
  const Instruction inst = s.definition_of(variable);
  return inst.op == Op::UntypedVariableKHR && inst.count > 1 ? s.type_of(inst[1]) : kNoType;
}

void check_variable(State& s, const Instruction& inst) {
  using enum StorageClass;
  const bool is_untyped = inst.op == Op::UntypedVariableKHR;
  const Variable variable{inst.result, inst.as<StorageClass>(0),
                          is_untyped ? data_type_of(s, inst.result) : *inst.type->element,
                          s.decorations_of(inst.result)};
  s[inst.result].origin = inst.result;
  s.require(variable.storage == inst.type->storage, "the storage class is {}, but its type's is {}",
            variable.storage, inst.type->storage);
  s.require(!variable.is_in(Generic, PhysicalStorageBuffer), "no variable can be declared in {}",
            variable.storage);
  place_variable(s, variable, inst.op);
  if (variable.data == kNoType) return check_missing_data_type(s, variable);
  if (inst.count > 1U + is_untyped) check_initializer(s, variable, inst[1 + is_untyped]);
  if (variable.data.contents != 0) check_contents(s, variable);
  s.require(!is_untyped || variable.storage != Workgroup ||
                !s.has(Capability::WorkgroupMemoryExplicitLayoutKHR) || is_block(s, variable.data),
            "an untyped Workgroup variable must hold a struct that is decorated Block");
  if (s.is_vulkan()) check_vulkan_variable(s, variable);
}

}  // namespace whittle::spirv::validation
