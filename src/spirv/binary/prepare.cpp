#include "spirv/binary/prepare.h"

#include "spirv/binary/forbidden_constants.h"
#include "spirv/binary/pasted_loads.h"
#include "spirv/binary/pasting.h"
#include "spirv/binary/phi_order.h"
#include "spirv/binary/physical_loads.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/regions.h"

namespace whittle::spirv {
namespace {

void hide_forbidden_constants(Module& module, Id id) {
  const Inst& inst = module[id];
  for (uint32_t i = 0; i < inst.count; ++i) {
    if (inst.is_literal(i) || !module[inst[i]].is_constant) continue;
    // Nearly all are small indices of plain chains, which only a sign could forbid.
    const Inst& constant = module[inst[i]];
    const bool is_small =
        constant.op == Op::Constant && constant.count == 1 && constant.word(0) <= INT8_MAX;
    if ((is_small && is_access_chain(inst.op)) || !is_forbidden_constant(module, inst, i)) continue;
    inst.operand(i) = module.emit_before(id, Op::CopyObject, module.type_of(inst[i]), {inst[i]});
  }
}

/// A case that cannot happen may as well lead to the default. SPIRV-Cross declares a phi in the
/// wrong scope where such cases leave only one arm that reaches the End.
void drop_unreachable_cases(Module& module, Id id) {
  Inst& cases = module[id];
  uint32_t arms = 0;
  for (Id arm = cases.next; arm != cases.link(); arm = next_arm(module, arm)) {
    const Inst& label = module[arm];
    const Inst& before = module[label.prev];
    const bool is_fallen_into = before.op == Op::Exit && before.link() == arm;
    if (label.is_default || is_fallen_into || module.op(label.next) != Op::Unreachable) {
      ++arms;
    } else {
      module.unlink(arm, label.next);
    }
  }
  if (arms > 1 || has_phis(module, cases.next)) return;
  module.unlink(cases.next);
  cases.op = Op::Scope;
  cases.count = 0;
}

class Preparer {
 public:
  Preparer(Module& module, Function& function)
      : module_(module), function_(function), loads_(module, function) {}

  void run() {
    for (Id list : {function_.parameters, function_.variables}) {
      for (Id id : module_.list(list)) module_[id].scratch = 0;
    }
    uint32_t position = 0;
    for (Id id : module_.list(function_.body)) {
      Inst& inst = module_[id];
      inst.scratch = ++position;
      inst.cache = 0;
      if (position >= looks_from_) loads_.visit_operands(inst);
      if (effect(inst.op) == Effect::Pure) continue;
      if (forbids_some_constants(inst.op)) hide_forbidden_constants(module_, id);
      if (hides_its_operands(inst.op)) loads_.note_hiding(id);
      if (effect(inst.op) >= Effect::Terminator) {
        prepare_control(id, inst);
      } else if (effect(inst.op) >= Effect::Shared) {
        loads_.note_write(inst);
        if (is_core_atomic(inst.op)) copy_escaped_operands(id);
      }
    }
    loads_.finish();
  }

 private:
  static constexpr uint32_t kNever = ~0U;

  struct OpenRegion {
    Id opener;
    bool in_continuing;
    bool has_dead_end = false;
  };

  /// The positions of an opener and its End.
  struct ClosedRegion {
    uint32_t start;
    uint32_t end;
  };

  /// wgpu carries a value out of the region that makes it for every user but an atomic.
  void copy_escaped_operands(Id atomic) {
    for (Id& operand : module_[atomic].args(1)) {
      const Inst& value = module_[operand];
      if (value.is_global) continue;
      const auto* region = std::ranges::upper_bound(closed_, value.scratch, {}, &ClosedRegion::end);
      if (region == closed_.end() || value.scratch < region->start) continue;
      operand = module_.emit_before(atomic, Op::CopyObject, value.type, {operand});
    }
  }

  void prepare_control(Id id, const Inst& inst) {
    if (inst.op == Op::Cases) drop_unreachable_cases(module_, id);
    if (is_opener(inst.op)) open_.push_back({id, !open_.empty() && open_.back().in_continuing});
    if (inst.op == Op::Loop) {
      loads_.open_loop(id);
      looks_from_ = inst.scratch + 1;
      for ([[maybe_unused]] Id phi : phis(module_, id)) ++looks_from_;
    }
    // A Scope is written as a switch on this constant.
    if (inst.op == Op::Scope) make_uint(module_, 0);
    if (inst.op == Op::Exit && module_.op(inst.link()) == Op::Continuing) give_scopes_a_case();
    if (inst.op == Op::Continuing) open_.back().in_continuing = true;
    if (inst.op == Op::Unreachable && !open_.empty()) {
      open_.back().has_dead_end |= open_.back().in_continuing;
    }
    if (inst.op != Op::End) return;
    if (open_.back().has_dead_end) declare_undefined_values(id);
    open_.pop_back();
    const uint32_t start = module_[inst.link()].scratch;
    while (!closed_.empty() && closed_.back().start > start) closed_.pop_back();
    closed_.push_back({start, inst.scratch});
    if (module_.op(inst.link()) != Op::Loop) return;
    if (module_.op(inst.prev) != Op::Latch) declare_undefined_values(inst.link());
    loads_.close_loop(inst.link());
    if (!loads_.is_in_loop()) looks_from_ = kNever;
    order_phis(module_, function_, inst.link());
  }

  /// SPIRV-Cross writes a switch without cases as `do { } while (false)`, which would catch a
  /// `continue` that is meant for the loop around it.
  void give_scopes_a_case() {
    for (size_t i = open_.size(); module_.op(open_[--i].opener) != Op::Loop;) {
      Inst& opener = module_[open_[i].opener];
      if (opener.op != Op::Scope) continue;
      if (opener.count > 0) return;
      opener.literals = literals_from(0);
      module_.set_operands(opener, {literal(0)});
    }
  }

  /// The writer leads the dead ends of a continuing part on to a label, whose phis need a value.
  void declare_undefined_values(Id label) {
    for (Id phi : phis(module_, label)) make_undef(module_, module_.type_of(phi));
  }

  Module& module_;
  Function& function_;
  PastedLoads loads_;
  SmallVector<OpenRegion, 16> open_;
  /// The outermost of those passed so far, in order.
  SmallVector<ClosedRegion, 16> closed_;
  /// The position from which operands are looked at: in a loop, past the phis of its header.
  uint32_t looks_from_ = kNever;
};

}  // namespace

void prepare_for_writing(Module& module) {
  if (module.declares(spv::Capability::PhysicalStorageBufferAddresses)) {
    define_buffer_references(module);
    for (Function& function : module.functions) {
      pass_references_to_continuing(module, function);
      copy_physical_loads(module, function);
    }
  }
  for (Function& function : module.functions) Preparer(module, function).run();
}

}  // namespace whittle::spirv
