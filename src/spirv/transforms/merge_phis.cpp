#include "spirv/transforms/merge_phis.h"

#include "core/phi_congruence.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "support/flat_map.h"

namespace whittle::spirv {
namespace {

using Value = core::PhiCongruence::Value;

class PhiMerger {
 public:
  PhiMerger(Module& module, Function& function)
      : module_(module), function_(function), numbers_(module) {}

  bool run(const Census& census) {
    for (size_t i = census.loops.size(); i-- > 0;) find_lookalikes(census.loops[i]);
    if (numbers_.empty()) return false;
    // A value's operands join the list that is being walked.
    for (size_t next = 0; next < numbers_.size(); ++next) {
      const Id id = numbers_.members()[next];
      if (is_described(id)) module_[id].for_each_id([&](Id operand) { numbers_.insert(operand); });
    }
    congruence_.reset(numbers_.size());
    Id label;
    for (Id id : module_.list(function_.body)) {
      if (is_marker(module_.op(id))) label = id;
      if (numbers_.contains(id) && is_described(id)) describe(id, label);
    }
    congruence_.solve();
    return replace_phis();
  }

 private:
  /// The forward walk removes every cycle of phis that has one input. What is left starts with two
  /// loop phis that begin alike and end a trip with the same operation.
  void find_lookalikes(Id loop) {
    const auto look = [&](Id phi) {
      return std::pair(LoopPhi(module_[phi]).entry_value().index,
                       module_.op(module_[phi].args().back()));
    };
    IdList sorted;
    for (Id phi : phis(module_, loop)) sorted.push_back(phi);
    std::ranges::sort(sorted, {}, [&](Id phi) { return std::pair(look(phi), phi.index); });
    for (size_t i = 1; i < sorted.size(); ++i) {
      if (look(sorted[i - 1]) != look(sorted[i])) continue;
      numbers_.insert(sorted[i - 1]);
      numbers_.insert(sorted[i]);
    }
  }

  bool is_described(Id id) const {
    const Inst& inst = module_[id];
    if (inst.is_global || inst.is_pinned) return false;
    return (inst.op == Op::Phi || effect(inst.op) <= Effect::Guarded) &&
           !has_trait(module_, inst, kIdentityTraits);
  }

  /// Numbers each sequence of words, one word at a time. The empty sequence is 0.
  uint32_t extend(uint32_t sequence, uint32_t word) {
    const uint64_t key = uint64_t{sequence} << 32 | word;
    return sequences_.find_or_insert(key, sequences_.size() + 1);
  }

  /// `label` is the last one before the instruction.
  void describe(Id id, Id label) {
    const Inst& inst = module_[id];
    uint32_t form = extend(extend(0, inst.type.index), inst.decorations.index);
    form = extend(form, inst.op == Op::Phi ? label.index : static_cast<uint32_t>(inst.op));
    operands_.clear();
    for (uint32_t i = 0; i < inst.count; ++i) {
      if (inst.is_literal(i)) {
        form = extend(form, inst.word(i));
      } else {
        operands_.push_back(numbers_.number(inst[i]));
      }
    }
    if (inst.op == Op::Phi) return congruence_.add_phi(numbers_.number(id), form, operands_);
    // `i + 1` and `1 + j` take the same step.
    if (info(inst.op).commutes && module_[Binary(inst).left()].is_global)
      std::swap(operands_[0], operands_[1]);
    congruence_.add_operation(numbers_.number(id), form, operands_);
  }

  /// A phi gets its value from its class's leader alone, which therefore dominates it, unless the
  /// class holds several operations. Those are left to value numbering.
  bool replace_phis() {
    const std::span<const Id> ids = numbers_.members();
    std::vector<bool> has_equal_operations(ids.size());
    for (Value value = 0; value < ids.size(); ++value) {
      const Value leader = congruence_.leader(value);
      if (leader != value && module_.op(ids[value]) != Op::Phi) has_equal_operations[leader] = true;
    }
    bool changed = false;
    for (Value value = 0; value < ids.size(); ++value) {
      const Value leader = congruence_.leader(value);
      if (leader == value || has_equal_operations[leader]) continue;
      module_.replace(ids[value], ids[leader]);
      changed = true;
    }
    if (changed) module_.resolve_list(function_.body);
    return changed;
  }

  Module& module_;
  Function& function_;
  SparseSet numbers_;
  core::PhiCongruence congruence_;
  FlatMap<uint64_t, uint32_t> sequences_;
  std::vector<Value> operands_;
};

}  // namespace

bool merge_phis(Context& context, Function& function, const Census& census) {
  return PhiMerger(context.module, function).run(census);
}

}  // namespace whittle::spirv
