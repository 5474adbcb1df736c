#pragma once

// Questions about regions, and the edits that transforms of control flow share.

#include <optional>

#include "spirv/ir/side_table.h"

namespace whittle::spirv {

/// The most levels of control flow that SPIR-V allows.
inline constexpr uint32_t kMaxValidNesting = 1023;

/// The label's last phi, or the label itself.
inline Id last_phi(const Module& module, Id label) {
  while (module.op(module.next(label)) == Op::Phi) label = module.next(label);
  return label;
}

inline bool has_phis(const Module& module, Id label) {
  return module.op(module.next(label)) == Op::Phi;
}

inline Module::Range phis(const Module& module, Id label) {
  return module.between(label, module.next(last_phi(module, label)));
}

/// Whether the phi is one of the first few after an End. During a forward walk such a phi is
/// complete, whereas that of a loop does not yet hold what comes around the back edge.
inline bool is_join_phi(const Module& module, const Inst& phi) {
  constexpr uint32_t kMaxPhisPassed = 8;
  Id label = phi.prev;
  for (uint32_t passed = 0; module.op(label) == Op::Phi && passed < kMaxPhisPassed; ++passed) {
    label = module.prev(label);
  }
  return module.op(label) == Op::End;
}

/// The marker that follows the arm which `marker` starts. Takes time for each instruction directly
/// in the arm.
Id next_arm(const Module& module, Id marker);

/// The Case to which this value of the selector leads.
Id case_for(const Module& module, Id cases, uint64_t selector);

/// An If that does nothing but leave on one outcome: a conditional break or continue.
struct Guard {
  Id label;
  bool exits_when;
};
std::optional<Guard> as_guard(const Module& module, Id opener);

/// An opener and its End, in no list yet.
Id create_region(Module& module, Op op, Operands operands = {}, LiteralMask literals = 0);
/// Puts `if condition { exit label }` before `position`.
void emit_guard(Module& module, Id position, Id condition, Id label);

/// Copies runs of instructions. Operands and links that name something copied, or a `substitute`,
/// are rewritten.
class Cloner {
 public:
  explicit Cloner(Module& module) : module_(module), images_(module) {}

  void substitute(Id original, Id replacement) { images_[original] = replacement; }
  /// Copies what stands strictly between `before` and `after` to just before `position`.
  void copy(Id before, Id after, Id position);
  /// Rewrites the copies made so far, and forgets them and the substitutes.
  void finish();

 private:
  Id mapped(Id id) const;

  Module& module_;
  SideTable<Id> images_;
  SmallVector<Id, 64> copies_;
};

/// A variable that holds what is an SSA value before and after an edit of control flow. The next
/// `simplify` promotes it, whatever its settings.
Id create_temporary(Module& module, Function& function, Id type);

/// Replaces the label's phis with temporaries: a store on each edge, a load after the label. Edges
/// can then be added, removed and reordered freely.
void demote_phis(Module& module, Function& function, Id label);
/// The same for many labels, whose edges it finds in one walk between `before` and `after`.
void demote_phis(Module& module, Function& function, std::span<const Id> labels, Id before,
                 Id after);

/// The returns of a function, less those that only stand after a label without edges. No code may
/// go before one of those.
IdList reachable_returns(const Module& module, const Function& function);

}  // namespace whittle::spirv
