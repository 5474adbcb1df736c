#include "spirv/stages/output_values.h"

#include <map>

#include "spirv/ir/lanes.h"
#include "spirv/ir/side_table.h"

namespace whittle::spirv {
namespace {

/// A scalar within a value.
struct Element {
  Id value;
  IdList path;  ///< Literals.
};

/// Goes one step back to where the scalar was put into the value. Returns whether it could.
bool step_back(Module& module, Element& at) {
  const Inst& inst = module[at.value];
  if (inst.op == Op::CompositeExtract) {
    const Extract extract(inst);
    at.path.insert(at.path.begin(), extract.path().begin(), extract.path().end());
    at.value = extract.composite();
    return true;
  }
  if (at.path.empty()) return false;
  const uint32_t index = at.path[0].index;
  if (inst.op == Op::CompositeInsert) {
    const Insert insert(inst);
    const auto [past, unmatched] = std::ranges::mismatch(at.path, insert.path());
    const bool is_inserted = unmatched == insert.path().end();
    if (is_inserted) at.path.erase(at.path.begin(), past);
    at.value = is_inserted ? insert.object() : insert.composite();
    return true;
  }
  Id member;
  if (inst.is_constant || inst.op == Op::Undef) {
    member = constant_member(module, at.value, index);
  } else if (shape(module, inst.type).is_vector()) {
    const LaneSource source = source_in(module, inst, index);
    if (!source.scalar && source.vector) {
      at = {source.vector, {literal(source.index)}};
      return true;
    }
    member = source.scalar;
  } else if (inst.op == Op::CompositeConstruct) {
    member = inst[index];
  }
  if (!member) return false;
  at.value = member;
  at.path.erase(at.path.begin(), at.path.begin() + 1);
  return true;
}

Element origin_of(Module& module, Element at) {
  constexpr uint32_t kMaxSteps = 256;
  for (uint32_t step = 0; step < kMaxSteps && step_back(module, at); ++step) {
  }
  return at;
}

struct LaneStore {
  uint32_t stretch;
  Id vertex;
  Element element;
};

class ValueFinder {
 public:
  ValueFinder(const Varyings& outputs, const VaryingUses& uses)
      : outputs_(outputs),
        module_(outputs.module),
        stores_(outputs.lanes.size()),
        is_unknown_(outputs.lanes.size()),
        loads_(module_) {
    for (const VaryingAccess& access : uses.accesses) {
      if (!access.stored && access.is_exact) loads_[access.id] = &access;
      if (!access.stored) continue;
      for (const uint32_t lane : access.lanes()) add_store(access, lane);
    }
  }

  std::vector<OutputValue> values() {
    std::vector<OutputValue> values(stores_.size());
    std::map<std::vector<uint32_t>, uint32_t> numbers;
    for (uint32_t lane = 0; lane < values.size(); ++lane) {
      if (is_unknown_[lane] || outputs_.varying_of(outputs_.leaf_of(lane)).is_opaque) continue;
      values[lane].constant = constant_of(lane);
      values[lane].number = numbers.try_emplace(history_of(lane), lane).first->second;
    }
    return values;
  }

 private:
  /// The way to a lane from the value that an exact access loads or stores.
  IdList path_to(const VaryingAccess& access, uint32_t lane) const {
    if (!access.rest.empty()) return {};
    const VaryingPart& leaf = outputs_.leaf_of(lane);
    IdList path = outputs_.path(access.part, outputs_.lanes[lane].leaf);
    if (leaf.lanes().size() > 1) path.push_back(literal(lane - leaf.first_lane));
    return path;
  }

  void add_store(const VaryingAccess& access, uint32_t lane) {
    if (!access.is_exact) {
      is_unknown_[lane] = true;
      return;
    }
    std::vector<LaneStore>& stores = stores_[lane];
    if (!stores.empty() && stores.back().stretch == access.stretch &&
        stores.back().vertex == access.vertex && !outputs_.lanes[lane].is_read) {
      stores.pop_back();
    }
    stores.push_back({access.stretch, access.vertex,
                      origin_of(module_, {access.stored, path_to(access, lane)})});
  }

  /// Storing what the lane held before, at whatever vertex, gives it no new value.
  bool is_earlier_value(const Element& element, uint32_t lane) const {
    const VaryingAccess* load = loads_.get(element.value);
    return load != nullptr && load->first_lane <= lane && lane < load->end_lane &&
           std::ranges::equal(path_to(*load, lane), element.path);
  }

  std::optional<uint64_t> constant_of(uint32_t lane) {
    constexpr size_t kMaxChoices = 64;
    std::vector<Element> pending;
    for (const LaneStore& store : stores_[lane]) pending.push_back(store.element);
    std::vector<Element> choices;
    std::optional<uint64_t> only;
    while (!pending.empty()) {
      const Element element = origin_of(module_, pending.back());
      pending.pop_back();
      const Inst& inst = module_[element.value];
      if (inst.op == Op::Undef || is_earlier_value(element, lane)) continue;
      if (inst.is_constant && element.path.empty()) {
        const uint64_t bits = constant_lane(module_, element.value);
        if (only.value_or(bits) != bits) return std::nullopt;
        only = bits;
        continue;
      }
      if (!is_one_of(inst.op, Op::Phi, Op::Select) || choices.size() == kMaxChoices) {
        return std::nullopt;
      }
      const auto is_same = [&](const Element& seen) {
        return seen.value == element.value && std::ranges::equal(seen.path, element.path);
      };
      if (std::ranges::any_of(choices, is_same)) continue;
      choices.push_back(element);
      for (Id candidate : candidates_of(inst)) pending.push_back({candidate, element.path});
    }
    return only.value_or(0);
  }

  std::vector<uint32_t> history_of(uint32_t lane) const {
    std::vector<uint32_t> words;
    for (const auto& [stretch, vertex, element] : stores_[lane]) {
      words.insert(words.end(), {stretch, vertex.index, element.value.index,
                                 static_cast<uint32_t>(element.path.size())});
      for (Id index : element.path) words.push_back(index.index);
    }
    return words;
  }

  const Varyings& outputs_;
  Module& module_;
  std::vector<std::vector<LaneStore>> stores_;
  std::vector<bool> is_unknown_;
  SideTable<const VaryingAccess*> loads_;
};

}  // namespace

std::vector<OutputValue> find_output_values(const Varyings& outputs, const VaryingUses& uses) {
  return ValueFinder(outputs, uses).values();
}

}  // namespace whittle::spirv
