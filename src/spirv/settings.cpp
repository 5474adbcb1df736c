#include "spirv/settings.h"

#include <iterator>

namespace whittle::spirv {
namespace {

constexpr TransformInfo kTransforms[] = {
    {"inline", "Replace calls with the callee's body"},
    {"localize-privates", "Make a private variable local to the one entry point that uses it"},
    {"propagate-copies", "Read a copied array or struct from its source"},
    {"split-aggregates", "Give the members of a local struct or array variables of their own"},
    {"promote", "Turn local variables into SSA values"},
    {"promote-parts", "Do so also for variables that are reached through access chains"},
    {"combine-chains", "Join nested access chains"},
    {"forward-loads", "Replace a load with the value that was stored"},
    {"remove-dead-stores", "Remove a store that is overwritten before any read"},
    {"fold", "Compute instructions whose operands are constants"},
    {"algebra", "Apply the table of algebraic rules"},
    {"composites", "Shorten extract, insert, construct and shuffle chains"},
    {"number-values", "Compute equal expressions and loads once"},
    {"hoist", "Compute what several branches share before them"},
    {"prune-branches", "Remove branches whose outcome is known"},
    {"simplify-phis", "Remove phis that choose between equal values"},
    {"merge-phis", "Merge equal induction variables and cycles of phis"},
    {"propagate-values", "Find the few values that integers take, through loops and branches"},
    {"convert-ifs", "Replace a branch that only chooses between values with selects"},
    {"merge-ifs", "Join nested ifs, and move what both arms end in after them"},
    {"structure-scopes", "Turn early exits into if and else"},
    {"unroll", "Unroll loops that are marked Unroll, and those that never repeat"},
    {"resize-loads", "Load a whole value once, or only the part that is used"},
    {"remove-dead-lanes", "Stop computing vector lanes that nothing reads"},
    {"remove-dead-code", "Remove instructions, branches and loops without effect"},
    {"remove-dead-globals", "Remove unused functions, variables, types and constants"},
};
static_assert(std::size(kTransforms) == static_cast<size_t>(Transform::RemoveDeadGlobals) + 1);

}  // namespace

std::span<const TransformInfo> transform_table() { return kTransforms; }

std::string_view name(Transform transform) {
  return kTransforms[static_cast<size_t>(transform)].name;
}

std::optional<Transform> transform_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kTransforms); ++i) {
    if (name == kTransforms[i].name) return static_cast<Transform>(i);
  }
  return std::nullopt;
}

}  // namespace whittle::spirv
