#include "sil/opt/redundant_phis.h"

#include <algorithm>
#include <map>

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

void describe(Value* value, std::map<std::string, uint64_t>& labels,
              core::PhiCongruence& congruence) {
  const Instruction* definition = value->definition();
  const bool is_operation =
      definition && value->ownership == Ownership::None && effect_of(*definition) == Effect::Pure;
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
      if (!equal->is_phi() || equal->block() != phi->block() || find_dependents(phi).reaches_phi())
        return;
      for (const Block* from : phi->block()->predecessors()) {
        Value* arriving = from->terminator()->operand(phi->index());
        if (find_dependents(arriving).reaches_phi()) return;
      }
      for (const Block* from : phi->block()->predecessors()) {
        Builder::before(from->terminator())
            .destroy_value(from->terminator()->operand(phi->index()));
      }
      equal = Builder::at_start(phi->block()).copy_value(equal);
    }
  } else if (phi->ownership != Ownership::None) {
    return;
  }
  phi->replace_all_uses_with(equal);
  phi->block()->remove_argument(phi->index());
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
  for (const auto& [phi, equal] : replacements) replace_phi(phi, equal);
}

}  // namespace whittle::sil
