#include "spirv/binary/pasting.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// A value that is computed from more instructions than this is taken to come from a lookup.
constexpr uint32_t kMaxSearchedOperands = 32;

/// Follows the next values of a loop's phis back to the phis, which are variables in a translation.
class LookupSearch {
 public:
  LookupSearch(const Module& module, Id loop, const Positions& positions)
      : module_(module), positions_(positions), start_(positions[loop]), marks_(module) {}

  bool comes_from_lookup(Id value) const {
    IdList pending;
    if (varies(value)) pending.push_back(value);
    for (uint32_t searched = 0; !pending.empty(); ++searched) {
      const Inst& inst = module_[pending.back()];
      pending.pop_back();
      if (inst.op == Op::Phi) continue;
      const size_t before = pending.size();
      inst.for_each_id([&](Id operand) {
        if (varies(operand)) pending.push_back(operand);
      });
      if (searched >= kMaxSearchedOperands || (is_lookup(inst) && pending.size() > before)) {
        return true;
      }
    }
    return false;
  }

  /// Marks all that the lookups behind `value` are computed from.
  void mark_indices(Id value) {
    IdList pending;
    const auto reach = [&](Id id, Mark mark) {
      if (!varies(id) || marks_.get(id) >= mark) return;
      marks_[id] = mark;
      if (module_.op(id) != Op::Phi) pending.push_back(id);
    };
    reach(value, kReached);
    while (!pending.empty()) {
      const Inst& inst = module_[pending.back()];
      const Mark mark = is_lookup(inst) ? kIndex : marks_.get(pending.back());
      pending.pop_back();
      inst.for_each_id([&](Id operand) { reach(operand, mark); });
    }
  }

  bool is_index(Id value) const { return marks_.get(value) == kIndex; }

 private:
  enum Mark : uint8_t { kUnreached, kReached, kIndex };

  bool varies(Id value) const { return positions_[value] > start_; }
  bool is_lookup(const Inst& inst) const {
    return is_pointer(module_, inst.type) || hides_its_operands(inst.op);
  }

  const Module& module_;
  const Positions& positions_;
  const uint32_t start_;
  SideTable<Mark> marks_;
};

/// Turns the instruction `id` into a copy of `value` that SPIRV-Cross evaluates where it stands.
/// That is an OpCopyObject, or for a buffer reference a trip through a new variable.
void evaluate_in_place(Module& module, Function& function, Id id, Id value) {
  Inst& inst = module[id];
  inst.op = Op::CopyObject;
  inst.literals = 0;
  if (is_buffer_reference(module, inst)) {
    const Id variable = add_reference_variable(module, function, inst.type);
    module.emit_before(id, Op::Store, {}, {variable, value});
    value = variable;
    inst.op = Op::Load;
  }
  module.set_operands(inst, {value});
}

}  // namespace

Id add_reference_variable(Module& module, Function& function, Id type) {
  const Id variable = create_temporary(module, function, type);
  decorate(module, variable, spv::Decoration::AliasedPointer);
  return variable;
}

Id copy_result(Module& module, Function& function, Id id) {
  const Id original = module.insert_before(id, module.clone(id));
  module[original].names = {};
  // The other decorations say how the value is computed, and are not allowed on a copy.
  const bool is_non_uniform = has_trait(module, module[id], kNonUniform);
  module[id].decorations = precision_of(module, module[id]);
  if (is_non_uniform) decorate(module, id, spv::Decoration::NonUniform);
  evaluate_in_place(module, function, id, original);
  return original;
}

void order_phis(Module& module, Function& function, Id loop, const Positions& positions) {
  const LoopRegion region(module, loop);
  const bool has_several = has_phis(module, loop) && has_phis(module, module.next(loop));
  if (!region.has_latch() || !has_several) return;
  LookupSearch search(module, loop, positions);
  IdList readers;
  for (Id phi : phis(module, loop)) {
    if (search.comes_from_lookup(LoopPhi(module[phi]).back_value())) readers.push_back(phi);
  }
  if (readers.size() > 1) {
    for (Id phi : readers) search.mark_indices(LoopPhi(module[phi]).back_value());
  }

  Id last = loop;
  const auto put_next = [&](Id phi) {
    if (module.next(last) != phi) module.move_before(module.next(last), phi, phi);
    last = phi;
  };
  for (Id phi : readers) {
    if (!search.is_index(phi)) put_next(phi);
  }
  const auto copy_next_value = [&](Id phi) {
    const Id copy = module.emit_before(region.latch_id(), Op::CopyObject, module.type_of(phi));
    const Id next_value = LoopPhi(module[phi]).back_value();
    module.set(LoopPhi(module[phi]).back_value(), copy);
    evaluate_in_place(module, function, copy, next_value);
  };
  bool has_assigned_index = false;
  for (Id phi : readers) {
    if (!search.is_index(phi)) continue;
    put_next(phi);
    if (std::exchange(has_assigned_index, true)) copy_next_value(phi);
  }

  // SPIRV-Cross does notice a phi that takes the old value of an earlier one, but its own copy may
  // land in the wrong scope.
  SparseSet assigned(module);
  for (Id phi : phis(module, loop)) {
    if (assigned.contains(LoopPhi(module[phi]).back_value()) &&
        shape_of(module, phi).is_numeric()) {
      copy_next_value(phi);
    }
    assigned.insert(phi);
  }
}

}  // namespace whittle::spirv
