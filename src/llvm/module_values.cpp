#include "llvm/module_values.h"

#include "core/branch_refiner.h"
#include "llvm/memory/roots.h"

namespace whittle::plugin {

ValueSet FunctionValues::flow_set(core::FlowFunction::Value value) const {
  return frame_ ? solver_.value_in(*frame_, value) : solver_.value(index_, value);
}

bool FunctionValues::flow_runs(core::FlowFunction::Block block) const {
  return frame_ ? solver_.is_executable_in(*frame_, block) : solver_.is_executable(index_, block);
}

bool FunctionValues::runs(const llvm::BasicBlock& block) const {
  const auto found = names_.blocks.find(&block);
  return found != names_.blocks.end() && flow_runs(found->second);
}

bool FunctionValues::takes(const llvm::Instruction& terminator, unsigned successor) const {
  const auto found = names_.first_edges.find(&terminator);
  return found == names_.first_edges.end() || flow_runs(found->second + successor);
}

ValueSet FunctionValues::element(const llvm::Value& value) const {
  if (!value.getType()->isIntOrPtrTy()) return ValueSet::kAnything;
  const auto found = names_.values.find(&value);
  return found == names_.values.end() ? ValueSet::kAnything : flow_set(found->second);
}

ValueSet FunctionValues::set(const llvm::Value& value) const {
  const ValueSet found = element(value);
  return found < Domain::kUndefined ? found : ValueSet::kAnything;
}

llvm::ConstantInt* FunctionValues::constant(const llvm::Value& value) const {
  if (!value.getType()->isIntegerTy()) return nullptr;
  const std::optional<Domain::Member> member = domain_.sets().sole_member(set(value));
  if (!member) return nullptr;
  const unsigned width = value.getType()->getIntegerBitWidth();
  return llvm::ConstantInt::get(value.getContext(), domain_.integer(*member, width));
}

CallTargets FunctionValues::targets(const llvm::CallBase& call) const {
  const auto found = names_.callees.find(&call);
  const ValueSet callees =
      found == names_.callees.end() ? ValueSet::kAnything : flow_set(found->second);

  CallTargets targets;
  for (const Address& address : usable_addresses(callees, call, domain_)) {
    auto* target =
        llvm::dyn_cast_if_present<llvm::Function>(domain_.objects()[address.object].origin);
    if (target == nullptr) return {};
    if (!llvm::is_contained(targets.functions, target)) targets.functions.push_back(target);
    targets.may_be_twin |= address.may_be_twin;
  }
  return targets;
}

ModuleValues::ModuleValues(llvm::Module& module, llvm::FunctionAnalysisManager& analyses,
                           uint32_t threshold)
    : domain_(module, analyses, threshold, functions_), solver_(domain_) {
  std::vector<llvm::Function*> bodies;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    functions_[&function] = bodies.size();
    bodies.push_back(&function);
  }
  escape_roots(module, domain_.objects());
  core::BranchRefiner refiner;
  for (llvm::Function* function : bodies) {
    core::FlowFunction& code = program_.functions.emplace_back();
    names_.push_back(lower(*function, domain_, functions_, code));
    refiner.finish(code);
  }

  solver_.reset(program_);
  solver_.solve();
  domain_.objects().seal();
}

FunctionValues ModuleValues::of(const llvm::Function& function) {
  const uint32_t index = functions_.at(&function);
  return {solver_, domain_, index, names_[index]};
}

FunctionValues ModuleValues::supposing(const llvm::Argument& parameter, Domain::Member member) {
  const uint32_t index = functions_.at(parameter.getParent());
  std::vector<ValueSet> arguments(program_.functions[index].parameter_count());
  for (uint32_t value = 0; value < arguments.size(); ++value) {
    arguments[value] = solver_.value(index, value);
  }
  arguments[names_[index].values.at(&parameter)] = domain_.sets().constant(member);
  return {solver_, domain_, index, names_[index], solver_.suppose(index, arguments)};
}

}  // namespace whittle::plugin
