#include "sil/opt/inline_lowered.h"

#include <algorithm>
#include <map>

#include "sil/opt/cfg_cleanup.h"
#include "sil/opt/clone_function.h"
#include "sil/opt/inliner.h"
#include "sil/opt/lower_ownership.h"
#include "sil/ownership/inference.h"

namespace whittle::sil {
namespace {

/// In instructions of any kind.
constexpr size_t kMaxCalleeSize = 40;

Function* small_callee(const Instruction& call) {
  Function* callee = call.is(Op::apply) || call.is(Op::try_apply) ? call.direct_callee() : nullptr;
  if (!callee || !callee->has_body() || callee->instruction_id_limit() > kMaxCalleeSize)
    return nullptr;
  const bool is_special = std::ranges::any_of(callee->attributes, [](std::string_view attribute) {
    return attribute == "noinline" || attribute == "Onone" || attribute.starts_with("_semantics") ||
           attribute.starts_with("global_init");
  });
  return is_special ? nullptr : callee;
}

}  // namespace

void inline_into_lowered(Module& module, const PassOptions& options) {
  std::map<const Function*, Function*> lowered_copies;
  for (Function* caller : module.functions()) {
    if (caller->is_ossa() || caller->has("Onone") || caller->linkage.ends_with("_external"))
      continue;
    const uint64_t revision = caller->revision();
    for (Instruction* call : caller->instructions()) {
      Function* callee = small_callee(*call);
      if (!callee) continue;
      Function* body = callee;
      if (callee->is_ossa()) {
        const auto [entry, is_new] = lowered_copies.try_emplace(callee);
        if (is_new) lower_ownership(*(entry->second = clone_function(*callee, "_lowered")));
        body = entry->second;
      }
      if (!can_inline(*call, *body)) continue;
      inline_call(*call, *body);
      options.checkpoint(*caller, "inlining @" + std::string(callee->name));
    }
    if (caller->revision() == revision) continue;
    clean_up_control_flow(*caller);
    infer_types_and_ownership(*caller);
  }
  for (const auto& [callee, copy] : lowered_copies) module.remove_function(copy);
}

}  // namespace whittle::sil
