#include "spirv/lowering/choice.h"

#include "spirv/analysis/pointers.h"
#include "spirv/ir/declarations.h"
#include "spirv/lowering/uniformity.h"

namespace whittle::spirv {
namespace {

void add_candidate(Choice& choice, Candidate added, const Module& module) {
  const auto found = std::ranges::find(choice.candidates, added.number, &Candidate::number);
  Candidate& known =
      found != choice.candidates.end() ? *found : choice.candidates.emplace_back(added);
  for (size_t i = 0; i < known.path.size(); ++i) {
    if (known.path[i] != added.path[i] || !module[added.path[i]].is_global) known.path[i] = {};
  }
}

}  // namespace

const std::optional<Choice>& Choices::trace(Id value) {
  const auto [entry, is_new] = traced_.try_emplace(value.index);
  if (is_new) entry->second = find_candidates(value);
  return entry->second;
}

std::optional<Choice> Choices::find_candidates(Id value) {
  if (!uniform_choices_)
    find_uniform_choices(module_, function_, uniform_choices_.emplace(module_));
  Choice choice;
  SparseSet reached(module_);
  reached.insert(value);
  for (uint32_t next = 0; next < reached.size(); ++next) {
    const Id id = reached.members()[next];
    const Inst& inst = module_[id];
    if (inst.op == Op::Undef) continue;
    choice.diverges |= is_non_uniform(id);
    if (!is_phi_or_select(inst.op) && inst.op != Op::CopyObject) {
      std::optional<Candidate> candidate = candidate_of(id);
      if (!candidate) return std::nullopt;
      add_candidate(choice, *candidate, module_);
      continue;
    }
    if (inst.op == Op::Select && !scalar_condition(inst)) return std::nullopt;
    choice.diverges |= is_phi_or_select(inst.op) && !uniform_choices_->contains(id);
    for (Id operand : candidates_of(inst)) reached.insert(operand);
  }
  if (choice.candidates.empty()) return std::nullopt;
  return choice;
}

std::optional<Candidate> Choices::candidate_of(Id source) {
  const Inst& inst = module_[source];
  Candidate candidate{.root = source, .is_loaded = inst.op == Op::Load};
  std::vector<uint32_t> key;
  const bool is_data = shape(module_, inst.type).is_data;
  const bool stands_alone =
      is_data ? info(inst.op).category == Category::Constant : inst.op == Op::FunctionParameter;
  if (!stands_alone) {
    const Id pointer = candidate.is_loaded ? inst.pointer() : source;
    candidate.root = root_of(module_, pointer);
    const Op kind = module_.op(candidate.root);
    if (is_data || (kind != Op::Variable && kind != Op::FunctionParameter)) return std::nullopt;
    if (candidate.is_loaded &&
        storage_of(module_, candidate.root) != spv::StorageClass::UniformConstant) {
      return std::nullopt;
    }
    Id type = value_type(module_, candidate.root);
    for (Id index : path_of(module_, pointer)) {
      const std::optional<uint64_t> known = integer_value(module_, index);
      if (known ? *known > INT32_MAX : shape_of(module_, index).width != 32) return std::nullopt;
      candidate.path.push_back(known ? make_uint(module_, *known) : index);
      key.push_back(module_.op(type) == Op::TypeStruct ? candidate.path.back().index : 0);
      type = member_type(module_, type, known.value_or(0));
    }
    if (!type) return std::nullopt;
  }
  key.push_back(candidate.root.index);
  // Each type counts from zero, so that an image and a sampler that are chosen together tend to get
  // the same numbers, and then one branch decides both.
  auto& numbers = numbers_[inst.type.index];
  candidate.number = numbers.try_emplace(key, numbers.size()).first->second;
  return candidate;
}

/// Before SPIR-V 1.4 a select of vectors repeats its condition in each lane.
Id Choices::scalar_condition(const Inst& select) const {
  const Inst& condition = module_[select.condition()];
  if (shape(module_, condition.type).lanes == 1) return select.condition();
  if (condition.op != Op::CompositeConstruct) return {};
  const Id first = condition.args().front();
  const bool is_splat = std::ranges::count(condition.args(), first) == condition.count &&
                        shape_of(module_, first).lanes == 1;
  return is_splat ? first : Id{};
}

/// A front end may decorate the handle, its pointer or only the index.
bool Choices::is_non_uniform(Id source) const {
  const auto is_decorated = [&](Id id) { return has_trait(module_, module_[id], kNonUniform); };
  for (Id id = source;; id = module_[id].pointer()) {
    const Inst& inst = module_[id];
    if (is_decorated(id) || (is_access_chain(inst.op) && inst.any_id(is_decorated))) return true;
    if (inst.op != Op::Load && inst.op != Op::CopyObject && !is_access_chain(inst.op)) return false;
  }
}

Id Choices::shadow_of(Id value, uint32_t part, IdList& unfinished) {
  while (module_.op(value) == Op::CopyObject) value = Unary(module_[value]).operand();
  Id& made = shadows_[{value.index, part}];
  if (made) return made;
  const Inst& original = module_[value];
  if (!is_phi_or_select(original.op)) return made = part_of_source(value, part);
  made = module_.emit_before(value, original.op, uint_type(module_), Operands(original.args()));
  if (original.op == Op::Select) module_[made].condition() = scalar_condition(original);
  unfinished.push_back(made);
  return made;
}

Id Choices::part_of_source(Id source, uint32_t part) {
  const Id type = uint_type(module_);
  const std::optional<Candidate> candidate =
      module_.op(source) == Op::Undef ? std::nullopt : candidate_of(source);
  if (!candidate) return make_undef(module_, type);
  if (part == kNumberPart) return make_uint(module_, candidate->number);
  if (part >= candidate->path.size()) return make_undef(module_, type);
  const Id index = candidate->path[part];
  if (module_.type_of(index) == type) return index;
  return module_.emit_before(source, Op::Bitcast, type, {index});
}

Id Choices::build_shadow(Id value, uint32_t part) {
  IdList unfinished;
  const Id shadow = shadow_of(value, part, unfinished);
  while (!unfinished.empty()) {
    const Id id = unfinished.back();
    unfinished.pop_back();
    for (const Id& operand : candidates_of(module_[id])) {
      module_.set(operand, shadow_of(operand, part, unfinished));
    }
  }
  return shadow;
}

}  // namespace whittle::spirv
