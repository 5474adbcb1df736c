#include "spirv/binary/phi_order.h"

#include "spirv/ir/regions.h"
#include "spirv/ir/types.h"

namespace whittle::spirv {
namespace {

/// A value that is computed from more instructions than this is taken to read through a chain.
constexpr uint32_t kMaxSearchedOperands = 32;

}  // namespace

bool PhiOrder::varies_in(Id loop, Id value) const {
  return !module_[value].is_global && module_[value].scratch > module_[loop].scratch;
}

// A phi is a variable in the translation, so the search need not look behind one.
bool PhiOrder::reads_through_chain(Id loop, Id value) const {
  IdList pending;
  if (varies_in(loop, value)) pending.push_back(value);
  for (uint32_t searched = 0; !pending.empty(); ++searched) {
    const Inst& inst = module_[pending.back()];
    pending.pop_back();
    if (inst.op == Op::Phi) continue;
    const size_t before = pending.size();
    inst.for_each_id([&](Id operand) {
      if (varies_in(loop, operand)) pending.push_back(operand);
    });
    if (searched >= kMaxSearchedOperands ||
        (is_pointer(module_, inst.type) && pending.size() > before)) {
      return true;
    }
  }
  return false;
}

// Marks stay, so that each instruction is visited once however deeply loops nest.
void PhiOrder::mark_indices(Id loop) {
  feeds_chain_.resize(module_.id_limit());
  IdList pending;
  for (; !chains_.empty() && varies_in(loop, chains_.back()); chains_.pop_back()) {
    pending.push_back(chains_.back());
  }
  while (!pending.empty()) {
    const Inst& inst = module_[pending.back()];
    pending.pop_back();
    inst.for_each_id([&](Id operand) {
      if (module_[operand].is_global || feeds_chain_[operand.index]) return;
      feeds_chain_[operand.index] = true;
      if (module_.op(operand) != Op::Phi) pending.push_back(operand);
    });
  }
}

void PhiOrder::order(Id loop) {
  const Id latch = module_.prev(module_[loop].link());
  if (module_.op(latch) != Op::Latch || !has_phis(module_, loop) ||
      !has_phis(module_, module_.next(loop))) {
    return;
  }
  IdList readers;
  for (Id phi : phis(module_, loop)) {
    if (reads_through_chain(loop, module_[phi][1])) readers.push_back(phi);
  }
  Id last = loop;
  const auto put_next = [&](Id phi) {
    if (module_.next(last) != phi) module_.move_before(module_.next(last), phi, phi);
    last = phi;
  };
  if (readers.size() == 1) put_next(readers[0]);
  if (readers.size() <= 1) return;

  mark_indices(loop);
  IdList indices;
  for (Id phi : readers) {
    if (!feeds_chain_[phi.index]) {
      put_next(phi);
    } else {
      // SPIRV-Cross gives the copy of a pointer no variable, so pointers go first.
      indices.insert(is_pointer(module_, module_.type_of(phi)) ? indices.begin() : indices.end(),
                     phi);
    }
  }
  for (Id phi : indices) {
    put_next(phi);
    if (phi == indices[0]) continue;
    Id& next_value = module_[phi].operand(1);
    next_value = module_.emit_before(latch, Op::CopyObject, module_.type_of(phi), {next_value});
  }
}

}  // namespace whittle::spirv
