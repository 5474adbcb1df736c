#include "spirv/binary/prepare.h"

#include "spirv/binary/buffer_references.h"
#include "spirv/binary/forbidden_constants.h"
#include "spirv/binary/pasted_loads.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

/// Lets the cases that cannot happen lead to the default. SPIRV-Cross declares a phi in the wrong
/// scope where such cases leave only one arm that reaches the End. `cases` may become a Scope.
void drop_unreachable_cases(Module& module, Id cases) {
  Inst& opener = module[cases];
  uint32_t arms = 0;
  for (Id arm = opener.next; arm != opener.link(); arm = next_arm(module, arm)) {
    const Inst& label = module[arm];
    const bool is_fallen_into = is_exit_to(module[label.prev], arm);
    if (label.is_default || is_fallen_into || module.op(label.next) != Op::Unreachable) {
      ++arms;
    } else {
      module.unlink(arm, label.next);
    }
  }
  if (arms > 1 || has_phis(module, opener.next)) return;
  module.unlink(opener.next);
  opener.op = Op::Scope;
  opener.count = 0;
}

/// For an exit to a Continuing from inside the regions in `openers`, innermost last. SPIRV-Cross
/// writes a switch without cases as `do { } while (false)`, which would catch that `continue`.
void give_scopes_a_case(Module& module, std::span<const Id> openers) {
  for (size_t i = openers.size(); module.op(openers[--i]) != Op::Loop;) {
    Inst& opener = module[openers[i]];
    if (opener.op != Op::Scope) continue;
    if (opener.count > 0) return;
    opener.literals = literals_from(0);
    module.set_operands(opener, {literal(0)});
  }
}

/// One forward walk over a function, which tells each rule of the instructions that it is about.
class Preparer {
 public:
  Preparer(Module& module, Function& function, Positions& positions)
      : module_(module),
        function_(function),
        positions_(positions),
        loads_(module, function, positions) {}

  void run() {
    uint32_t position = 0;
    for (Id id : module_.list(function_.body)) {
      const Inst& inst = module_[id];
      positions_.set(id, ++position);
      loads_.visit_operands(inst, position);
      // Most instructions need no more. One test for all of them is easier to predict than three.
      const int is_done = int{effect(inst.op) == Effect::Pure} + int{inst.op == Op::Load} +
                          int{inst.op == Op::Store} * int{!loads_.watches_writes()};
      if (is_done != 0) continue;
      if (forbids_some_constants(inst.op)) hide_forbidden_constants(module_, id);
      if (hides_its_operands(inst.op)) loads_.note_hiding(id);
      if (effect(inst.op) >= Effect::Terminator) {
        prepare_control(id, inst);
      } else if (effect(inst.op) >= Effect::Shared) {
        loads_.note_write(inst, position);
        if (is_core_atomic(inst.op)) copy_escaped_operands(id);
      }
    }
    loads_.finish();
  }

 private:
  /// Where the walk stands in an open region.
  enum Place : uint8_t { kOutsideContinuing, kInContinuing, kPastDeadEndInContinuing };

  /// The positions of an opener and its End.
  struct Extent {
    uint32_t start;
    uint32_t end;
  };

  void prepare_control(Id id, const Inst& inst) {
    if (inst.op == Op::Cases) drop_unreachable_cases(module_, id);
    const bool in_continuing = !places_.empty() && places_.back() != kOutsideContinuing;
    if (is_opener(inst.op)) {
      openers_.push_back(id);
      places_.push_back(in_continuing ? kInContinuing : kOutsideContinuing);
    }
    switch (inst.op) {
      case Op::Loop: loads_.open_loop(id); break;
      // A Scope is written as a switch on this constant.
      case Op::Scope: make_uint(module_, 0); break;
      case Op::Exit:
        if (module_.op(inst.link()) == Op::Continuing) give_scopes_a_case(module_, openers_);
        break;
      case Op::Continuing:
        if (!in_continuing) places_.back() = kInContinuing;
        break;
      case Op::Unreachable:
        if (in_continuing) places_.back() = kPastDeadEndInContinuing;
        break;
      case Op::End: close_region(id, inst.link()); break;
      default: break;
    }
  }

  void close_region(Id end, Id opener) {
    if (places_.back() == kPastDeadEndInContinuing) declare_undefined_values(end);
    openers_.pop_back();
    places_.pop_back();
    while (!closed_.empty() && closed_.back().start > positions_[opener]) closed_.pop_back();
    closed_.push_back({positions_[opener], positions_[end]});
    if (module_.op(opener) != Op::Loop) return;
    if (!LoopRegion(module_, opener).has_latch()) declare_undefined_values(opener);
    loads_.close_loop(opener);
    order_phis(module_, function_, opener, positions_);
  }

  /// Copies each operand of an atomic that was made inside a region which has ended. wgpu carries
  /// such a value out of its region for every user but an atomic.
  void copy_escaped_operands(Id atomic) {
    for (Id& operand : module_[atomic].args(1)) {
      const uint32_t position = positions_[operand];
      const Extent* region = std::ranges::upper_bound(closed_, position, {}, &Extent::end);
      if (region == closed_.end() || position < region->start) continue;
      operand = module_.emit_before(atomic, Op::CopyObject, module_.type_of(operand), {operand});
    }
  }

  /// The writer leads the dead ends of a continuing part on to a label, whose phis need a value.
  void declare_undefined_values(Id label) {
    for (Id phi : phis(module_, label)) make_undef(module_, module_.type_of(phi));
  }

  Module& module_;
  Function& function_;
  Positions& positions_;
  PastedLoads loads_;
  /// The outermost of the regions that have ended, in order.
  SmallVector<Extent, 16> closed_;
  // The open regions, innermost last.
  IdList openers_;
  SmallVector<Place, 16> places_;
};

}  // namespace

void prepare_for_writing(Module& module) {
  // The other rules are for structured blocks, and for translators that read only shaders.
  if (module.is_kernel) {
    return for_each_in_bodies(module, [&](Id id, const Inst& inst) {
      if (forbids_some_constants(inst.op)) hide_forbidden_constants(module, id);
    });
  }
  prepare_buffer_references(module);
  Positions positions(module);
  for (Function& function : module.functions) Preparer(module, function, positions).run();
}

}  // namespace whittle::spirv
