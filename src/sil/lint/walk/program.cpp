#include "sil/lint/walk/program.h"

#include <algorithm>
#include <ranges>

#include "sil/ir/control_flow.h"
#include "sil/ir/scan.h"
#include "sil/ir/symbols.h"
#include "sil/lint/walk/library.h"

namespace whittle::sil::lint {
namespace {

std::string_view without_enclosing_types(std::string_view name) {
  return name.substr(name.rfind('.') + 1);
}

}  // namespace

Distances distances_to(Function& function, std::span<const Block* const> goals) {
  Distances distances(function.block_id_limit(), core::kNone);
  std::vector<const Block*> queue(goals.begin(), goals.end());
  for (const Block* goal : goals) distances[goal->id] = 0;
  for (size_t next = 0; next < queue.size(); ++next) {
    const Block* block = queue[next];
    for (const Block* predecessor : block->predecessors()) {
      if (distances[predecessor->id] != core::kNone) continue;
      distances[predecessor->id] = distances[block->id] + 1;
      queue.push_back(predecessor);
    }
  }
  return distances;
}

bool FunctionFacts::may_exit(const Block& header, const Instruction& branch) const {
  return std::ranges::any_of(branch.successors(), [&](const Block* successor) {
    return !loops.contains(header.id, successor->id) && to_return[successor->id] != core::kNone;
  });
}

Program::Program(Module& module, std::string_view module_name, std::span<const std::string> sources)
    : module_(module), module_name_(module_name), places_(module, sources), layouts_(module) {
  for (Function* function : module.functions()) {
    for (const Block* block : function->blocks()) {
      for (const Instruction* instruction : *block) {
        if (instruction->is(Op::function_ref)) note_uses(*instruction);
      }
    }
  }
  const auto note_table = [&](const MethodTable& table) {
    for (const auto& [member, symbol] : table)
      uses_[module.find_function(symbol)].is_in_table = true;
  };
  for (const auto& [type, table] : module.vtables) note_table(table);
  for (const auto& [conformance, table] : module.witness_tables) note_table(table);
}

void Program::note_uses(const Instruction& reference) {
  Uses& uses = uses_[module_.find_function(reference.symbol())];
  for (const Use& use : reference.result()->uses()) {
    if (use.user->is_apply() && !use.user->is(Op::partial_apply) && use.index == 0) {
      uses.calls.push_back(use.user);
    } else {
      uses.users_of_value.push_back(&reference.function());
    }
  }
}

const FunctionFacts& Program::facts(const Function& function) {
  const auto [entry, is_new] = facts_.try_emplace(&function);
  FunctionFacts& facts = entry->second;
  if (!is_new) return facts;

  const std::string module = defining_module(function.name);
  std::string_view name = function.display_name;
  facts.is_specialized = consume(name, "specialized ");
  if (module == kStandardModule || module.starts_with("Foundation")) facts.library_name = name;
  facts.is_own = module == module_name_ || places_.declaration_of(function.name).is_in_sources() ||
                 (module.empty() && function.has_body());
  if (facts.is_own) facts.library_name = {};
  if (!function.has_body()) return facts;

  Function& body = *module_.find_function(function.name);
  std::vector<const Block*> returns;
  for (const Block* block : body.blocks()) {
    if (block->terminator()->is(Op::return_)) returns.push_back(block);
  }

  facts.loops.compute(body.control_flow().graph());
  facts.to_return = distances_to(body, returns);
  return facts;
}

std::span<const Instruction* const> Program::calls_of(const Function& function) const {
  const auto found = uses_.find(&function);
  if (found == uses_.end()) return {};
  return found->second.calls;
}

std::span<Function* const> Program::users_of_value(const Function& function) const {
  const auto found = uses_.find(&function);
  if (found == uses_.end()) return {};
  return found->second.users_of_value;
}

bool Program::has_unseen_callers(const Function& function) const {
  const auto found = uses_.find(&function);
  const bool is_exported = function.linkage.empty() || function.linkage == "package";
  return is_exported || found == uses_.end() || found->second.is_in_table ||
         !found->second.users_of_value.empty();
}

bool Program::may_mutate(const Instruction& instruction, size_t call_depth) {
  if (instruction.is(Op::begin_cow_mutation) || instruction.is(Op::is_unique)) return true;
  if (!instruction.is_apply()) return false;
  const Function* callee = instruction.direct_callee();
  constexpr size_t kDeepestSearch = 100;
  if (!callee || call_depth == kDeepestSearch) return true;
  const std::string_view name = facts(*callee).library_name;
  return (!name.empty() && library_call_may_mutate(instruction, name)) ||
         may_mutate(*callee, call_depth + 1);
}

bool Program::may_mutate(const Function& function, size_t call_depth) {
  // A recursive call finds the entry, and adds nothing to it.
  if (const auto [entry, is_new] = may_mutate_.try_emplace(&function); !is_new)
    return entry->second;
  for (const Block* block : module_.find_function(function.name)->blocks()) {
    for (const Instruction* instruction : *block) {
      if (may_mutate(*instruction, call_depth)) return may_mutate_[&function] = true;
    }
  }
  return false;
}

bool Program::leads_to_mutation(const Block& block) {
  Function& function = block.function();
  std::vector<bool>& leads = leads_to_mutation_[&function];
  if (leads.empty()) {
    leads.resize(function.block_id_limit());
    // The target of a back edge comes later in this order, so it still reads as false.
    for (const Block* at : std::views::reverse(function.control_flow().reverse_postorder())) {
      bool found =
          std::ranges::any_of(at->successors(), [&](const Block* to) { return leads[to->id]; });
      for (const Instruction* instruction : *at) found = found || may_mutate(*instruction);
      leads[at->id] = found;
    }
  }
  return leads[block.id];
}

const Function* Program::class_method(std::string_view type, std::string_view member) const {
  const auto [first, last] = module_.vtables.equal_range(without_enclosing_types(type));
  for (auto table = first; table != last; ++table) {
    const auto entry = table->second.find(member);
    if (entry != table->second.end()) return module_.find_function(entry->second);
  }
  return nullptr;
}

const Function* Program::witness_method(std::string_view type, std::string_view member) const {
  const std::string_view protocol = member.substr(0, member.find('.'));
  // Other modules' types conform to other modules' protocols without a table here.
  if (type.empty() && !module_.types.declaration(protocol)) return nullptr;
  const Function* only = nullptr;
  for (const auto& [conformance, table] : module_.witness_tables) {
    if (conformance.second != protocol || (!type.empty() && conformance.first != type)) continue;
    const auto entry = table.find(member);
    if (only || entry == table.end()) return nullptr;
    only = module_.find_function(entry->second);
  }
  return only;
}

const Function* Program::initializer_of_constant(const Instruction& once) const {
  const Instruction* reference =
      once.operands().size() == 2 ? once.operand(1)->defined_by(Op::function_ref) : nullptr;
  Function* initializer = reference ? module_.find_function(reference->symbol()) : nullptr;
  if (!initializer || !initializer->has_body()) return nullptr;
  for (const Instruction* instruction : *initializer->entry()) {
    if (!instruction->is(Op::alloc_global)) continue;
    const auto global = module_.globals.find(instruction->symbol());
    return global != module_.globals.end() && global->second.is_let ? initializer : nullptr;
  }
  return nullptr;
}

}  // namespace whittle::sil::lint
