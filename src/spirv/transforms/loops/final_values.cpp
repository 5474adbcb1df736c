#include "spirv/transforms/loops/final_values.h"

#include "spirv/analysis/loops.h"
#include "spirv/analysis/trip_count.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/debug_info.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxSummedTrips = 256;
constexpr size_t kMaxCounts = 16;
/// Each loop around an instruction may look at it, so large loops are passed over.
constexpr uint32_t kMaxSearchedInstructions = 1024;

Id next_value(const Module& module, Id phi) {
  return module.resolve(LoopPhi(module[phi]).back_value());
}

/// The constant that each trip adds to the phi.
std::optional<uint64_t> added_constant(const Module& module, Id phi) {
  const Inst& next = module[next_value(module, phi)];
  if (next.op != Op::IAdd || next.decorations || module[phi].decorations ||
      module.resolve(Binary(next).left()) != phi) {
    return std::nullopt;
  }
  return integer_value(module, Binary(next).right());
}

/// Whether nothing in the loop but their own cycle needs the phi and its next value. Lists the
/// debug instructions that name them.
bool is_only_counted(const Module& module, Id loop, Id phi, IdList& descriptions) {
  const Id next = next_value(module, phi);
  const auto is_own = [&](Id operand) { return is_one_of(module.resolve(operand), phi, next); };
  uint32_t searched = 0;
  for (Id id : module.between(loop, module[loop].link())) {
    const bool is_debug_info = module.op(id) == Op::DebugInst;
    if (!is_debug_info && ++searched > kMaxSearchedInstructions) return false;
    if (is_own(id) || !module[id].any_id(is_own)) continue;
    if (!is_debug_info) return false;
    descriptions.push_back(id);
  }
  return true;
}

bool replace_counts(const Context& context, Id loop) {
  Module& module = context.module;
  if (!LoopRegion(module, loop).has_latch()) return false;
  IdList counts;
  for (Id phi : phis(module, loop)) {
    if (added_constant(module, phi)) counts.push_back(phi);
  }
  if (counts.size() < 2 || counts.size() > kMaxCounts) return false;
  const std::optional<TripCount> trips = find_trip_count(context, loop, kMaxSummedTrips);
  if (!trips || !trips->passes_until_then) return false;
  bool changed = false;
  for (Id phi : counts) {
    IdList descriptions;
    if (!is_only_counted(module, loop, phi, descriptions)) continue;
    // The guard is the only way out, so later code sees only what comes before it.
    const std::optional<CountedLoop> counted = as_counted(module, loop);
    const Id sum = next_value(module, phi);
    if (!counted || counted->guard != trips->test) break;
    bool is_summed_first = false;
    for (Id id : module.between(loop, counted->guard)) is_summed_first |= id == sum;
    if (is_summed_first) continue;
    for (Id id : descriptions) forget_described_value(module, id);
    const Id type = module.type_of(phi);
    const Id total =
        make_splat(module, type, added_constant(module, phi).value_or(0) * trips->repeats);
    const Id start = module.resolve(LoopPhi(module[phi]).entry_value());
    module.replace(phi, module.emit_before(loop, Op::IAdd, type, {start, total}));
    module.replace(sum, make_undef(module, type));
    changed = true;
  }
  return changed;
}

}  // namespace

bool compute_final_values(Context& context, Function& function, const Census& census) {
  bool changed = false;
  // An inner loop's total is the step of the loop around it.
  for (size_t i = census.loops.size(); i-- > 0;)
    changed |= replace_counts(context, census.loops[i]);
  if (changed) context.module.resolve_list(function.body);
  return changed;
}

}  // namespace whittle::spirv
