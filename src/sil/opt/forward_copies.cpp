#include "sil/opt/forward_copies.h"

#include <algorithm>
#include <optional>

#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/packs.h"

namespace whittle::sil {
namespace {

/// The address that a copy reads, if it stays valid outside of any access.
Value* lasting_source(const Instruction& copy) {
  Value* source = copy.source();
  if (const Instruction* access = source->defined_by(Op::begin_access)) {
    if (!access->has("static")) return nullptr;
    source = access->operand();
  }
  const Value* base = source;
  while (base->definition() && is_field_address(*base->definition()))
    base = base->definition()->operand();
  return is_private_memory(base) || convention_of(base) == Convention::InGuaranteed ? source
                                                                                    : nullptr;
}

/// All that needs the contents of the slot that `copy` fills, if nothing else changes them.
std::optional<std::vector<Instruction*>> readers_of(Value* slot, const Instruction& copy) {
  std::vector<Instruction*> readers;
  for (const Use write : writes_through(slot)) {
    Instruction& user = *write.user;
    if (user.is(Op::pack_element_set)) {
      const auto calls = readers_of_element(user);
      if (!calls) return std::nullopt;
      readers.insert(readers.end(), calls->begin(), calls->end());
    } else if (write.value() != slot ||
               !(&user == &copy || user.is(Op::destroy_addr) || user.is(Op::dealloc_stack))) {
      return std::nullopt;
    }
  }
  for (const Use use : find_dependents(slot).uses) {
    const Instruction& user = *use.user;
    // Something other than a closure may depend on the slot for longer than its uses show.
    const bool is_dependence =
        user.is(Op::mark_dependence) && use.index == 1 && !user.has("nonescaping");
    if (is_dependence || user.is(Op::mark_uninitialized) ||
        user.is(Op::mark_unresolved_non_copyable_value) || user.is(Op::drop_deinit) ||
        (user.is(Op::begin_access) && !user.has("read"))) {
      return std::nullopt;
    }
    if (&user != &copy && !user.is(Op::dealloc_stack)) readers.push_back(use.user);
  }
  return readers;
}

/// `liveness` starts at the slot's allocation, which is in the block of `copy`.
bool changes_during(Value* source, const Instruction& copy, const Liveness& liveness) {
  const AccessPath path(source);
  if (convention_of(path.base) == Convention::InGuaranteed) return false;
  return std::ranges::any_of(writes_through(path.base), [&](Use write) {
    const bool lasts = projects_address(write) || write.user->is(Op::begin_apply) ||
                       address_access(write) == Access::Escape || write.user->is(Op::end_borrow);
    const bool is_earlier = write.user->block() == copy.block() && write.user->comes_before(&copy);
    return lasts || (!is_earlier && liveness.is_live_before(write.user) &&
                     !path.is_disjoint_from(AccessPath(write.value())));
  });
}

void forward(Instruction& copy, Liveness& liveness) {
  Value* slot = copy.destination();
  Value* source = lasting_source(copy);
  if (!source || !slot->defined_by(Op::alloc_stack) || slot->block() != copy.block() ||
      slot->definition()->has("dynamic_lifetime") || AccessPath(source).base == slot) {
    return;
  }
  const auto readers = readers_of(slot, copy);
  if (!readers) return;
  const auto is_early = [&](const Instruction* reader) {
    return reader->block() == copy.block() && reader->comes_before(&copy);
  };
  if (std::ranges::any_of(*readers, is_early)) return;
  liveness.reset(slot);
  for (Instruction* reader : *readers) liveness.add(reader);
  if (changes_during(source, copy, liveness)) return;

  copy.erase();
  for (const Use use : std::vector(slot->uses())) {
    if (use.user->is(Op::destroy_addr) || use.user->is(Op::dealloc_stack)) use.user->erase();
  }
  slot->replace_all_uses_with(source);
  slot->definition()->erase();
}

}  // namespace

void forward_copies(Function& function) {
  Liveness liveness(function);
  for (Instruction* instruction : function.instructions()) {
    const bool is_copy =
        instruction->is(Op::copy_addr) && instruction->has("init") && !instruction->has("take");
    if (is_copy && !instruction->is_erased()) forward(*instruction, liveness);
  }
}

}  // namespace whittle::sil
