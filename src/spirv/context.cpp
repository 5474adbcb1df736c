#include "spirv/context.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/debug_info.h"
#include "spirv/ir/print.h"
#include "spirv/ir/verify.h"

namespace whittle::spirv {
namespace {

// Inlining, unrolling and splitting together add at most this many instructions, and so many for
// each one of the input. docs/optimizer.md states the bound.
constexpr uint64_t kBaseGrowth = 50'000;
constexpr uint64_t kLegalizingGrowth = 2'000'000;
constexpr uint64_t kGrowthPerInstruction = 2;
/// Legalization runs the pipeline several times. Their allowances must not add up to more ids than
/// a module may have.
constexpr uint64_t kMaxLegalizedIds = 3'000'000;

uint64_t growth_allowance(const Module& module, Goal goal) {
  const uint64_t ids = module.id_limit();
  if (goal < Goal::InlineAll) return kBaseGrowth + kGrowthPerInstruction * ids;
  const uint64_t room = kMaxLegalizedIds - std::min(kMaxLegalizedIds, ids);
  return std::min(kLegalizingGrowth + kGrowthPerInstruction * ids, std::max(kBaseGrowth, room));
}

}  // namespace

Context::Context(Module& module, const Settings& settings, const Task& task)
    : module(module),
      settings(settings),
      floats(module),
      has_physical_addressing(module.declares(spv::Capability::Addresses)),
      has_workgroup_blocks(module.declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR)),
      has_debug_info(imports_debug_info(module)),
      is_traced_(settings.on_stage || settings.verifies_each) {
  begin(task);
}

void Context::begin(const Task& task) {
  task_ = task;
  goal = task.goal;
  has_one_memory = has_physical_addressing || goal == Goal::Legalize;
  untimed_ = enabled_ = task.transforms - settings.disabled;
  growth_left_ = growth_allowance(module, goal);
  if (settings.stopwatch == nullptr) return;
  settings.stopwatch->enabled = settings.stopwatch->enabled | enabled_;
  untimed_ = {};
}

std::string Context::describe(std::string_view kind, Id id) const {
  const std::string_view name = name_of(module, id);
  if (name.empty()) return "an unnamed " + std::string(kind);
  return std::string(kind) + " '" + std::string(name.substr(0, name.find('('))) + "'";
}

Remark Context::make_remark(Transform transform, bool is_applied, Id at,
                            std::string message) const {
  const Id location = module[at].location;
  return {transform, is_applied, std::move(message), std::string(file_name(module, location)),
          line_number(module, location)};
}

void Context::send_held_remarks() {
  for (const Remark& held : held_remarks_) settings.on_remark(held);
  drop_held_remarks();
}

void Context::trace_module(std::string_view stage) const {
  if (settings.on_stage) settings.on_stage(stage, print_module(module));
  if (settings.verifies_each) verify(module, stage);
}

void Context::trace_function(std::string_view stage, const Function& function) const {
  if (settings.on_stage) settings.on_stage(stage, print_function(module, function));
  if (settings.verifies_each) verify(module, function, stage);
}

}  // namespace whittle::spirv
