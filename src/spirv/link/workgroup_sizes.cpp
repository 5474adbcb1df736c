#include "spirv/link/workgroup_sizes.h"

#include "spirv/ir/declarations.h"
#include "support/error.h"

namespace whittle::spirv {
namespace {

bool has_workgroups(const Inst& entry) {
  using enum spv::ExecutionModel;
  return entry.op == Op::EntryPoint &&
         is_one_of(EntryPoint(entry).stage(), GLCompute, Kernel, TaskEXT, MeshEXT, TaskNV, MeshNV);
}

bool sets_size_of(ExecutionModeDecl mode, Id function) {
  using enum spv::ExecutionMode;
  return mode.function() == function && (mode.mode() == LocalSize || mode.mode() == LocalSizeId);
}

void set_local_size(Module& module, Id function, const LinkedPart& part) {
  constexpr uint32_t kAxes = 3;
  const Id size = module.resolve(part.workgroup_size);
  const bool is_known =
      module[size].is_constant && member_count(module, module.type_of(size)) == kAxes;
  IdList operands{function, literal(spv::ExecutionMode::LocalSize)};
  for (uint32_t axis = 0; axis < kAxes; ++axis) {
    const Id member = is_known ? constant_member(module, size, axis) : Id{};
    const auto extent = member ? splat_value(module, member) : std::nullopt;
    if (!extent) {
      throw Error(part.name + ": its workgroup size is a specialization constant, which would " +
                  "resize the other modules' entry points too; fix it first with --specialize");
    }
    operands.push_back(literal(*extent));
  }
  for (Id mode : module.list(Section::ExecutionModes)) {
    if (sets_size_of(ExecutionModeDecl(module[mode]), function)) module.unlink(mode);
  }
  declare(module, Section::ExecutionModes, Op::ExecutionMode, {}, operands, literals_from(1));
}

}  // namespace

void confine_workgroup_sizes(Module& module, std::span<const LinkedPart> parts) {
  const auto part_of = [&](Id id) -> const LinkedPart& {
    const auto first_index = [](const LinkedPart& part) { return part.first.index; };
    return *std::prev(std::ranges::upper_bound(parts, id.index, {}, first_index));
  };
  IdList entries;
  for (Id id : module.list(Section::EntryPoints)) {
    if (has_workgroups(module[id])) entries.push_back(id);
  }
  if (entries.empty()) return;

  const auto size_of = [&](Id entry) { return module.resolve(part_of(entry).workgroup_size); };
  const Id first_size = size_of(entries[0]);
  const bool all_agree =
      std::ranges::all_of(entries, [&](Id entry) { return size_of(entry) == first_size; });
  for (Id entry : entries) {
    if (all_agree || !size_of(entry)) continue;
    set_local_size(module, entry_function(module[entry]), part_of(entry));
  }
  for (Id id : module.list(Section::Globals)) {
    if (!is_workgroup_size(module, id) || (all_agree && id == first_size)) continue;
    remove_decoration(module, id, spv::Decoration::BuiltIn);
  }
}

}  // namespace whittle::spirv
