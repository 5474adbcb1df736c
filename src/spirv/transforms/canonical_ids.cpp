#include "spirv/transforms/canonical_ids.h"

#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include "core/value_table.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/traversal.h"

namespace whittle::spirv {
namespace {

/// Most modules share this range, and so their numbers.
constexpr uint32_t kLeastRange = 1U << 13;
/// Beyond it, labels might not fit below SPIR-V's limit on ids.
constexpr uint32_t kGreatestRange = 1U << 21;

class Numberer {
 public:
  Numberer(Module& module, uint32_t range)
      : module_(module), hashes_(module.id_limit()), is_taken_(range) {
    module.chosen_numbers.assign(module.id_limit(), 0);
    module.first_free_number = range;
    is_taken_[0] = true;
  }

  void number(Id id, const Inst& inst) {
    if (!info(inst.op).has_result) return;
    uint32_t hash = core::hash_word(static_cast<uint32_t>(inst.op), hashes_[inst.type.index]);
    for (uint32_t i = 0; i < inst.count; ++i) {
      hash = core::hash_word(hash, inst.is_literal(i) ? inst.word(i) : hashes_[inst[i].index]);
    }
    for (const char letter : name_of(module_, id)) {
      hash = core::hash_word(hash, static_cast<unsigned char>(letter));
    }
    hashes_[id.index] = hash;
    // Equal instructions are told apart by their order.
    hash = core::hash_word(hash, repeats_[hash]++);
    uint32_t number = (uint64_t{hash} * is_taken_.size()) >> 32;
    while (is_taken_[number]) number = (number + 1) % is_taken_.size();
    is_taken_[number] = true;
    module_.chosen_numbers[id.index] = number;
  }

 private:
  Module& module_;
  std::vector<uint32_t> hashes_;
  std::vector<bool> is_taken_;
  boost::unordered_flat_map<uint32_t, uint32_t> repeats_;
};

}  // namespace

void canonicalize_ids(Module& module) {
  uint32_t results = 0;
  for_each_instruction(module, [&](Id, const Inst& inst) { results += info(inst.op).has_result; });
  const uint32_t range = std::max(kLeastRange, std::bit_ceil(2 * results));
  if (range > kGreatestRange) return compact_ids(module);
  Numberer numberer(module, range);
  for_each_instruction(module, [&](Id id, const Inst& inst) { numberer.number(id, inst); });
}

void compact_ids(Module& module) {
  module.chosen_numbers.clear();
  module.first_free_number = 1;
}

}  // namespace whittle::spirv
