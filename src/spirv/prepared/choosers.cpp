#include "spirv/prepared/choosers.h"

#include <ranges>

#include "spirv/analysis/calls.h"
#include "spirv/analysis/census.h"
#include "spirv/ir/declaration_views.h"
#include "spirv/ir/side_table.h"
#include "spirv/transforms/calls/residual_size.h"

namespace whittle::spirv {
namespace {

/// Guesses which values are constants once all specialization constants are. A wrong guess changes
/// only what is inlined.
class FixedValues {
 public:
  explicit FixedValues(const Module& module) : module_(module), fixed_(module) {}

  bool contains(Id id) const {
    return info(module_.op(id)).category == Category::Constant || fixed_.contains(id);
  }

  /// `calls` are all of the function's, and their callers have been added.
  void add(const Function& function, std::span<const Id> calls) {
    uint32_t position = 0;
    for (Id parameter : module_.list(function.parameters)) {
      if (!calls.empty() && are_all_fixed(calls, position)) fixed_.insert(parameter);
      ++position;
    }
    bool is_join_decided = false;
    for (Id id : module_.list(function.body)) {
      const Inst& inst = module_[id];
      if (is_marker(inst.op))
        is_join_decided = inst.op == Op::End && is_decided(module_[inst.link()]);
      const bool follows_from_operands =
          inst.op == Op::Phi ? is_join_decided
                             : effect(inst.op) <= Effect::Guarded || inst.op == Op::FunctionCall;
      const auto is_open = [&](Id operand) {
        return !contains(operand) && !is_one_of(module_.op(operand), Op::Function, Op::Undef);
      };
      if (follows_from_operands && !inst.any_id(is_open)) fixed_.insert(id);
    }
  }

  bool are_all_fixed(std::span<const Id> calls, uint32_t position) const {
    return std::ranges::all_of(
        calls, [&](Id call) { return contains(Call(module_[call]).arguments()[position]); });
  }

 private:
  bool is_decided(const Inst& opener) const {
    return opener.op == Op::Scope || (opener.op != Op::Loop && contains(opener.condition()));
  }

  const Module& module_;
  SparseSet fixed_;
};

bool is_chooser(const Module& module, const Function& function, std::span<const Id> calls,
                const FixedValues& fixed) {
  const Census census = take_census(module, function);
  const Influence influence = influence_of_parameters(module, function);
  if (calls.size() < 2 || !census.calls.empty() || influence.removable < census.size / 4 * 3 ||
      FunctionDecl(module[function.id]).control() != 0) {
    return false;
  }
  bool has_differing_calls = false;
  for (uint64_t left = influence.deciding; left != 0; left &= left - 1) {
    const auto position = static_cast<uint32_t>(std::countr_zero(left));
    const auto argument = [&](Id call) { return Call(module[call]).arguments()[position]; };
    if (!fixed.are_all_fixed(calls, position)) return false;
    // -O has already weighed the calls that pass plain constants.
    has_differing_calls |= std::ranges::any_of(calls, [&](Id call) {
      return argument(call) != argument(calls.front()) && !module[argument(call)].is_constant;
    });
  }
  return has_differing_calls;
}

}  // namespace

IdList find_choosers(const Module& module) {
  const CallGraph graph(module, CallGraph::Roots::Needed);
  std::vector<std::vector<Id>> calls(module.functions.size());
  for (const CallSite& site : graph.sites()) {
    calls[module.function_index(module[site.call].callee())].push_back(site.call);
  }
  FixedValues fixed(module);
  IdList choosers;
  for (Id id : std::views::reverse(graph.callees_first())) {
    const Function& function = module.function(id);
    if (function.keeps_blocks) continue;
    const std::vector<Id>& own_calls = calls[module.function_index(id)];
    fixed.add(function, own_calls);
    if (is_chooser(module, function, own_calls, fixed)) choosers.push_back(id);
  }
  return choosers;
}

}  // namespace whittle::spirv
