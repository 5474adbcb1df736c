#include "spirv/binary/prepare.h"

#include "spirv/binary/buffer_references.h"
#include "spirv/binary/forbidden_constants.h"
#include "spirv/binary/pasted_loads.h"
#include "spirv/binary/phi_order.h"
#include "spirv/binary/workarounds.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

/// One forward walk over a function, which tells each rule of the instructions that it is about.
class Preparer {
 public:
  Preparer(Module& module, Function& function, Positions& positions)
      : module_(module),
        function_(function),
        positions_(positions),
        loads_(module, function, positions),
        escaped_operands_(module, positions) {}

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
        if (is_core_atomic(inst.op)) escaped_operands_.copy_for(id);
      }
    }
    loads_.finish();
  }

 private:
  /// Where the walk stands in an open region.
  enum Place : uint8_t { kOutsideContinuing, kInContinuing, kPastDeadEndInContinuing };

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
    escaped_operands_.close_region(end);
    if (module_.op(opener) != Op::Loop) return;
    if (module_.op(module_.prev(end)) != Op::Latch) declare_undefined_values(opener);
    loads_.close_loop(opener);
    order_phis(module_, function_, opener, positions_);
  }

  /// The writer leads the dead ends of a continuing part on to a label, whose phis need a value.
  void declare_undefined_values(Id label) {
    for (Id phi : phis(module_, label)) make_undef(module_, module_.type_of(phi));
  }

  Module& module_;
  Function& function_;
  Positions& positions_;
  PastedLoads loads_;
  EscapedOperands escaped_operands_;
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
