#include "spirv/transforms/canonical_ids.h"

#include <bit>
#include "core/value_table.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/traversal.h"
#include "support/flat_map.h"

namespace whittle::spirv {
namespace {

/// Most modules share this range, and so their numbers.
constexpr uint32_t kLeastRange = 1U << 13;
/// Beyond it, labels might not fit below SPIR-V's limit on ids.
constexpr uint32_t kGreatestRange = 1U << 21;

/// `hashes` holds those of the instructions before this one.
uint32_t hash_contents(const Module& module, Id id, const std::vector<uint32_t>& hashes) {
  const Inst& inst = module[id];
  uint32_t hash = core::hash_word(static_cast<uint32_t>(inst.op), hashes[inst.type.index]);
  for (uint32_t i = 0; i < inst.count; ++i) {
    hash = core::hash_word(hash, inst.is_literal(i) ? inst.word(i) : hashes[inst[i].index]);
  }
  for (const unsigned char letter : name_of(module, id)) hash = core::hash_word(hash, letter);
  return hash;
}

}  // namespace

void canonicalize_ids(Module& module) {
  std::vector<Id> results;
  for_each_instruction(module, [&](Id id, const Inst& inst) {
    if (info(inst.op).has_result) results.push_back(id);
  });
  const uint32_t range = std::max(kLeastRange, std::bit_ceil<uint32_t>(2 * results.size()));
  if (range > kGreatestRange) return compact_ids(module);
  module.chosen_numbers.assign(module.id_limit(), 0);
  module.first_free_number = range;

  std::vector<uint32_t> hashes(module.id_limit());
  FlatMap<uint32_t, uint32_t> repeats;
  std::vector<bool> is_taken(range);
  is_taken[0] = true;
  for (Id id : results) {
    const uint32_t hash = hashes[id.index] = hash_contents(module, id, hashes);
    // Equal instructions are told apart by their order.
    uint32_t number = (uint64_t{core::hash_word(hash, repeats[hash]++)} * range) >> 32;
    while (is_taken[number]) number = (number + 1) % range;
    is_taken[number] = true;
    module.chosen_numbers[id.index] = number;
  }
}

void compact_ids(Module& module) {
  module.chosen_numbers.clear();
  module.first_free_number = 1;
}

}  // namespace whittle::spirv
