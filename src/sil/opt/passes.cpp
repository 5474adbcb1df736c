#include "sil/opt/passes.h"

#include <fmt/core.h>

#include "sil/ownership/dependents.h"
#include "sil/ownership/inference.h"
#include "sil/ownership/verifier.h"
#include "sil/text/builder.h"
#include "support/error.h"

namespace whittle::sil {
namespace {

void require_valid(Function& function, std::string_view step) {
  infer_types_and_ownership(function);
  const std::vector<Violation> violations = verify_transformed(function);
  if (violations.empty()) return;
  throw Error(fmt::format("internal error: @{} is invalid after {}\n{}", function.name, step,
                          describe(violations.front())));
}

/// swiftc takes a borrow that is itself passed to a phi for a reborrow, and looks past it for what
/// encloses the phi. A cast to the same type shows that it is only forwarded.
void forward_scopes_into_phis(Function& function) {
  for (const Value* phi : function.values()) {
    if (phi->ownership != Ownership::Guaranteed || !phi->is_phi() || phi->is_reborrow) continue;
    for (const Block* from : phi->block()->predecessors()) {
      Instruction* branch = from->terminator();
      Value* incoming = branch->operand(phi->index());
      const Instruction* borrowed = incoming->defined_by(Op::borrowed);
      if (!opens_scope(borrowed ? borrowed->operand() : incoming)) continue;
      const std::string cast = fmt::format("unchecked_value_cast %0 to ${}", phi->type.text());
      branch->set_operand(phi->index(), Builder::before(branch).value(cast, {incoming}));
    }
  }
}

void run_pass(Module& module, const Pass& pass, const PassOptions& options) {
  if (pass.on_module) {
    pass.on_module(module, options);
    for (Function* function : module.functions()) {
      if (function->revision() != 0) options.checkpoint(*function, pass.name);
    }
    return;
  }
  for (Function* function : module.functions()) {
    if (!is_optimizable(*function)) continue;
    const uint64_t revision = function->revision();
    pass.on_function(*function);
    if (function->revision() == revision) continue;
    infer_types_and_ownership(*function);
    options.checkpoint(*function, pass.name);
  }
}

}  // namespace

void PassOptions::checkpoint(Function& function, std::string_view step) const {
  if (verify_each) require_valid(function, step);
}

bool is_optimizable(const Function& function) {
  return function.has_body() && function.is_ossa() && !function.has("Onone") &&
         !function.linkage.ends_with("_external");
}

void run_passes(Module& module, const Pipeline& pipeline, const PassOptions& options) {
  for (const Pass* pass : pipeline) {
    if (!pass->applies_to(module.stage)) {
      throw Error(fmt::format("{}: --{} needs 'sil_stage {}'", module.path, pass->name,
                              module.stage == Stage::Raw ? "canonical" : "raw"));
    }
    run_pass(module, *pass, options);
  }
  for (Function* function : module.functions()) {
    if (function->revision() == 0) continue;
    forward_scopes_into_phis(*function);
    require_valid(*function, "optimization");
  }
}

}  // namespace whittle::sil
