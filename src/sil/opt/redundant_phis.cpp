#include "sil/opt/redundant_phis.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/phi_congruence.h"
#include "sil/ir/control_flow.h"
#include "sil/opt/expression.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

std::vector<Value*> incoming_values(const Value* phi) {
  std::vector<Value*> values;
  for (const Block* from : phi->block()->predecessors()) {
    values.push_back(from->terminator()->operand(phi->index()));
  }
  return values;
}

bool has_no_ownership(const Value* value) { return value->ownership == Ownership::None; }

/// Ends what comes in for an owned phi on each edge, unless a borrow depends on it there.
bool destroy_incoming(Value* phi) {
  const auto reaches_phi = [](Value* value) {
    return !has_no_ownership(value) && find_dependents(value).reaches_phi();
  };
  if (reaches_phi(phi) || std::ranges::any_of(incoming_values(phi), reaches_phi)) return false;
  for (const Block* from : phi->block()->predecessors()) {
    Value* incoming = from->terminator()->operand(phi->index());
    if (!has_no_ownership(incoming)) Builder::before(from->terminator()).destroy_value(incoming);
  }
  return true;
}

void remove_phi(Value* phi, Value* replacement) {
  phi->replace_all_uses_with(replacement);
  phi->block()->remove_argument(phi->index());
}

/// Replaces each owned phi that has a twin without ownership. Returns both of each pair.
std::set<const Value*> merge_into_trivial_twins(const std::vector<Value*>& values,
                                                const core::PhiCongruence& congruence) {
  std::set<const Value*> merged;
  for (Value* phi : values) {
    if (phi->ownership != Ownership::Owned || !phi->is_phi()) continue;
    const auto phis = phi->block()->arguments();
    const auto found = std::ranges::find_if(phis, [&](const Value* other) {
      return has_no_ownership(other) && congruence.leader(other->id) == congruence.leader(phi->id);
    });
    if (found == phis.end() || !destroy_incoming(phi)) continue;
    merged.insert({phi, *found});
    remove_phi(phi, *found);
  }
  return merged;
}

void describe(Value* value, std::map<std::string, uint64_t>& labels,
              core::PhiCongruence& congruence) {
  const Instruction* definition = value->definition();
  // An aggregate of values without ownership may be spelled as owned, though it holds nothing.
  const bool is_operation =
      definition && effect_of(*definition) == Effect::Pure &&
      (has_no_ownership(value) || std::ranges::all_of(definition->operands(), has_no_ownership));
  if (!is_operation && !value->is_phi()) return;
  std::vector<uint32_t> operands;
  for (Value* operand :
       is_operation ? std::vector(definition->operands().begin(), definition->operands().end())
                    : incoming_values(value)) {
    operands.push_back(underlying_value(operand)->id);
  }
  if (is_operation) {
    const std::string label = std::to_string(value->index()) + operation_label(*definition);
    congruence.add_operation(value->id, labels.emplace(label, labels.size()).first->second,
                             operands);
  } else {
    congruence.add_phi(value->id, value->block()->id, operands);
  }
}

void replace_phi(Value* phi, Value* equal) {
  if (phi->ownership != equal->ownership || equal->may_be_trivial) return;
  if (phi->ownership == Ownership::Owned) {
    const std::vector<Value*> incoming = incoming_values(phi);
    const bool only_passes_on =
        std::ranges::all_of(incoming, [&](const Value* value) { return value == equal; });
    if (!only_passes_on) {
      if (!equal->is_phi() || equal->block() != phi->block() || !destroy_incoming(phi)) return;
      equal = Builder::at_start(phi->block()).copy_value(equal);
    }
  } else if (phi->ownership != Ownership::None) {
    return;
  }
  remove_phi(phi, equal);
}

}  // namespace

void remove_redundant_phis(Function& function) {
  const std::vector<Value*> values = function.values();
  if (std::ranges::none_of(values, &Value::is_phi)) return;

  std::vector<Value*> by_id(function.value_id_limit());
  std::map<std::string, uint64_t> labels;
  core::PhiCongruence congruence;
  congruence.reset(by_id.size());
  for (Value* value : values) {
    by_id[value->id] = value;
    describe(value, labels, congruence);
  }
  congruence.solve();

  const ControlFlow& flow = function.control_flow();
  std::vector<std::pair<Value*, Value*>> replacements;
  congruence.propose(
      [&](uint32_t first, uint32_t second) {
        if (!by_id[first]) return false;
        const Block* block = by_id[second]->block();
        if (by_id[first]->block() == block) return by_id[first]->is_argument();
        return flow.dominates(by_id[first]->block(), block);
      },
      [&](uint32_t value, uint32_t by) {
        if (by_id[value]->is_phi()) replacements.emplace_back(by_id[value], by_id[by]);
      });
  const std::set<const Value*> merged = merge_into_trivial_twins(values, congruence);
  for (const auto& [phi, equal] : replacements) {
    if (!merged.contains(phi) && !merged.contains(equal)) replace_phi(phi, equal);
  }
}

}  // namespace whittle::sil
