#include <algorithm>
#include <stdexcept>

#include "sil/autodiff/differentiate.h"
#include "sil/noncopyable/checker.h"
#include "sil/opt/borrow_copies.h"
#include "sil/opt/boxes_to_stack.h"
#include "sil/opt/cfg_cleanup.h"
#include "sil/opt/closure_lifetimes.h"
#include "sil/opt/constant_propagation.h"
#include "sil/opt/cse.h"
#include "sil/opt/dead_code.h"
#include "sil/opt/devirtualize.h"
#include "sil/opt/forward_copies.h"
#include "sil/opt/hoist_destroys.h"
#include "sil/opt/inline_lowered.h"
#include "sil/opt/inliner.h"
#include "sil/opt/join_lifetimes.h"
#include "sil/opt/lower_ownership.h"
#include "sil/opt/mem2reg.h"
#include "sil/opt/outline_objects.h"
#include "sil/opt/passes.h"
#include "sil/opt/redundant_phis.h"
#include "sil/opt/simplify.h"
#include "sil/opt/sole_owner.h"

namespace whittle::sil {
namespace {

void make_sole_owners(Module& module, const PassOptions& options) {
  remove_second_owners(module, options);
}

// clang-format off
constexpr Pass kPasses[] = {
    {"differentiate", "Replace the calls of WhittleDiff's operators with derivatives", Pass::kCanonical, nullptr, differentiate},
    {"sole-owner", "Release the second owner of a buffer before a mutation would copy it", Pass::kCanonical, nullptr, make_sole_owners},
    {"dead-code", "Remove instructions and phis whose results are not needed", Pass::kCanonical, remove_dead_code},
    {"borrow-copies", "Borrow in place of copying, over whole and joined live ranges", Pass::kCanonical, borrow_copies},
    {"borrow-loads", "The same for loads from memory that does not change", Pass::kCanonical, borrow_loads},
    {"join-lifetimes", "Join a copy's lifetime with that of its owned source", Pass::kCanonical, join_lifetimes},
    {"simplify", "Remove needless borrows, moves, accesses and extractions", Pass::kCanonical, simplify},
    {"cse", "Reuse equal values and what lazy getters have computed", Pass::kCanonical, eliminate_common_subexpressions},
    {"mem2reg", "Turn stack slots into SSA values", Pass::kCanonical, promote_stack_slots},
    {"redundant-phis", "Merge phis that are always equal", Pass::kCanonical, remove_redundant_phis},
    {"constant-propagation", "Fold values and branches, by the few values each can have", Pass::kCanonical, nullptr, propagate_constants},
    {"cfg-cleanup", "Merge blocks and remove unreachable ones", Pass::kCanonical, clean_up_control_flow},
    {"devirtualize", "Call methods directly where only one can be meant", Pass::kCanonical, devirtualize},
    {"inline", "Inline small functions", Pass::kCanonical, nullptr, inline_small_functions},
    {"check-noncopyable", "Report noncopyable values that are misused", Pass::kRaw, nullptr, check_noncopyable},
    {"boxes-to-stack", "Move variables that do not escape from the heap to the stack", Pass::kAnyStage, nullptr, move_boxes_to_stack},
    {"closure-lifetimes", "Put closures that do not escape on the stack", Pass::kAnyStage, put_closures_on_stack},
    {"forward-copies", "Read memory in place of a temporary copy of it", Pass::kAnyStage, forward_copies},
    {"hoist-destroys", "Move destroy_addr up, and fold it into takes", Pass::kCanonical, hoist_destroys},
    {"outline-objects", "Make constant arrays and objects static", Pass::kCanonical, nullptr, outline_objects},
    {"lower-ownership", "Rewrite ownership SSA as plain SIL", Pass::kCanonical, nullptr, lower_all_ownership},
    {"inline-into-lowered", "Inline small functions into plain SIL", Pass::kCanonical, nullptr, inline_into_lowered},
};

/// The order of `-O`. A pass that does not apply to the module's stage is skipped.
constexpr std::string_view kDefaultOrder[] = {
    "check-noncopyable", "differentiate",
    // It knows the shapes that swiftc prints, so it goes before the passes that change them.
    "sole-owner",
    // Take variables and closures off the heap.
    "boxes-to-stack", "closure-lifetimes", "forward-copies", "hoist-destroys",
    // Make callees small, and calls direct.
    "simplify", "mem2reg", "devirtualize", "borrow-loads", "join-lifetimes", "dead-code",
    "inline",
    // Fold what inlining has brought together.
    "simplify", "mem2reg", "constant-propagation", "cfg-cleanup", "redundant-phis", "simplify", "cse",
    "dead-code",
    // Each removed copy may free another.
    "borrow-loads", "join-lifetimes", "simplify", "borrow-loads", "join-lifetimes", "simplify",
    "dead-code", "cfg-cleanup",
    // Inlining has uncovered initializers, and left more copies through memory.
    "outline-objects", "forward-copies", "hoist-destroys", "inline-into-lowered",
};
// clang-format on

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

Pipeline default_pipeline(Stage stage) {
  Pipeline pipeline;
  for (const std::string_view name : kDefaultOrder) {
    const Pass* pass = std::ranges::find(kPasses, name, &Pass::name);
    if (pass == std::end(kPasses)) throw std::logic_error("no pass " + std::string(name));
    if (pass->applies_to(stage)) pipeline.push_back(pass);
  }
  return pipeline;
}

}  // namespace whittle::sil
