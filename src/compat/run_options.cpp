// The options are made in libSPIRV-Tools.so, have no getters, and change their layout between
// releases. So we give each setter a blank buffer in place of an object, and see where it writes.

#include "compat/run_options.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "api/validator_options.h"
#include "support/error.h"
#include "support/khronos_setters.h"

namespace whittle::compat {
namespace {

/// Far larger than either object, which take about 100 bytes in SPIRV-Tools 2026.4.
class Blank {
 public:
  template <typename Pointer>
  Pointer as() {
    return reinterpret_cast<Pointer>(bytes_.data());
  }

  /// The place of a value of `size` bytes, none of them zero, which must be all that was written.
  size_t written_offset(size_t size) const {
    const auto is_written = [](char byte) { return byte != 0; };
    if (static_cast<size_t>(std::ranges::count_if(bytes_, is_written)) != size) {
      throw Error("whittle cannot read the optimizer options of this libSPIRV-Tools.so");
    }
    return std::ranges::find_if(bytes_, is_written) - bytes_.begin();
  }

 private:
  alignas(std::max_align_t) std::array<char, 4096> bytes_{};
};

template <typename Object, typename Value>
size_t offset_set_by(void (*set)(Object, Value)) {
  Blank object;
  set(object.as<Object>(), static_cast<Value>(~0U));
  return object.written_offset(sizeof(Value));
}

size_t offset_of_validator_options() {
  Blank inner;
  Blank outer;
  spvValidatorOptionsSetRelaxStoreStruct(inner.as<spv_validator_options>(), true);
  spvOptimizerOptionsSetValidatorOptions(outer.as<spv_optimizer_options>(),
                                         inner.as<spv_validator_options>());
  return outer.written_offset(1) - inner.written_offset(1);
}

/// Where one of the validator's options lies in Khronos's object, and where in ours.
struct Field {
  size_t theirs;
  size_t ours;
  size_t size;
};

template <typename Member>
size_t offset_of(const spirv::ValidationOptions& options, const Member& member) {
  return reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&options);
}

std::vector<Field> validator_fields() {
  using SwitchSetter = void (*)(spv_validator_options, bool);
  using LayoutSetter = void (*)(spv_validator_options, uint32_t, uint32_t);
  const spirv::ValidationOptions ours;
  std::vector<Field> fields;
  const auto add = [&](const auto& member, const auto& set) {
    Blank object;
    set(object.as<spv_validator_options>());
    fields.push_back(
        {object.written_offset(sizeof member), offset_of(ours, member), sizeof member});
  };
  for (const auto& option : api::kValidatorSwitches) {
    const auto set = reinterpret_cast<SwitchSetter>(find_khronos_setter(option.flag));
    if (set == nullptr) continue;
    add(ours.*option.member, [&](spv_validator_options object) {
      set(object, true);
      // Setting "before HLSL legalization" sets this one too.
      if (option.member == &spirv::ValidationOptions::before_hlsl_legalization)
        spvValidatorOptionsSetRelaxLogicalPointer(object, false);
    });
  }
  const auto add_limit = [&](const uint32_t& member, size_t limit) {
    add(member, [&](spv_validator_options object) {
      spvValidatorOptionsSetUniversalLimit(object, static_cast<spv_validator_limit>(limit), ~0U);
    });
  };
  for (size_t i = 0; i < std::size(api::kValidatorLimits); ++i)
    add_limit(ours.limits.*api::kValidatorLimits[i].member, i);
  add_limit(ours.limits.id_bound, spv_validator_limit_max_id_bound);
  for (const auto& option : api::kDescriptorLayouts) {
    const auto set = reinterpret_cast<LayoutSetter>(find_khronos_setter(option.flag));
    if (set == nullptr) continue;
    add((ours.*option.member).size, [&](spv_validator_options object) { set(object, ~0U, 0); });
    add((ours.*option.member).alignment,
        [&](spv_validator_options object) { set(object, 0, ~0U); });
  }
  return fields;
}

struct Layout {
  size_t run_validator = offset_set_by(spvOptimizerOptionsSetRunValidator);
  size_t preserve_bindings = offset_set_by(spvOptimizerOptionsSetPreserveBindings);
  size_t preserve_spec_constants = offset_set_by(spvOptimizerOptionsSetPreserveSpecConstants);
  size_t max_id_bound = offset_set_by(spvOptimizerOptionsSetMaxIdBound);
  size_t validator = offset_of_validator_options();
  std::vector<Field> fields = validator_fields();
};

}  // namespace

const spirv::Environment* covered_environment(spv_target_env environment) {
  // By the numbers of spv_target_env, since older headers lack the later names.
  constexpr std::pair<int, const char*> kNames[] = {
      {0, "spv1.0"},    {1, "vulkan1.0"},  {2, "spv1.1"},  {10, "spv1.2"},
      {17, "spv1.3"},   {18, "vulkan1.1"}, {20, "spv1.4"}, {21, "vulkan1.1spv1.4"},
      {22, "spv1.5"},   {23, "vulkan1.2"}, {24, "spv1.6"}, {25, "vulkan1.3"},
      {26, "vulkan1.4"}};
  for (const auto& [number, name] : kNames) {
    if (number == environment) return spirv::find_environment(name);
  }
  return nullptr;
}

RunOptions read_options(spv_optimizer_options options) {
  static const Layout layout;
  char* bytes = reinterpret_cast<char*>(options);
  RunOptions result{
      .runs_validator = bytes[layout.run_validator] != 0,
      .preserves_bindings = bytes[layout.preserve_bindings] != 0,
      .preserves_spec_constants = bytes[layout.preserve_spec_constants] != 0,
      .validator = reinterpret_cast<spv_validator_options>(bytes + layout.validator),
  };
  std::memcpy(&result.max_id_bound, bytes + layout.max_id_bound, sizeof result.max_id_bound);
  for (const Field& field : layout.fields) {
    std::memcpy(reinterpret_cast<char*>(&result.validation) + field.ours,
                bytes + layout.validator + field.theirs, field.size);
  }
  return result;
}

}  // namespace whittle::compat
