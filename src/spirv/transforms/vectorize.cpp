#include "spirv/transforms/vectorize.h"

#include "spirv/analysis/speculation.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/lanes.h"

namespace whittle::spirv {
namespace {

constexpr uint32_t kMaxTreeDepth = 6;
/// Operations move down to the vector that they feed, and keep their operands alive on the way.
constexpr uint32_t kMaxDistance = 64;
constexpr size_t kMaxVectorizedLanes = 4;

/// A scalar for each lane.
using Bundle = SmallVector<Id, kMaxVectorizedLanes>;

class Vectorizer {
 public:
  explicit Vectorizer(const Context& context)
      : context_(context), module_(context.module), nearby_(module_) {}

  bool vectorize(Id seed) {
    Inst& construct = module_[seed];
    const Shape type = shape(module_, construct.type);
    if (construct.op != Op::CompositeConstruct || !type.is_vector() ||
        type.lanes > kMaxVectorizedLanes || has_trait(module_, construct, ~kRelaxedPrecision)) {
      return false;
    }
    position_ = searched_to_ = seed;
    nearby_.clear();
    const std::span<const Id> parts = construct.args();
    const auto first =
        std::ranges::adjacent_find(parts, [&](Id a, Id b) { return are_alike(a, b); });
    if (first == parts.end()) return false;
    const auto last =
        std::find_if(first + 1, parts.end(), [&](Id id) { return !are_alike(*first, id); });
    const Bundle bundle(std::span<const Id>(first, last));
    const bool is_whole = bundle.size() == parts.size();
    if (!is_operation(bundle) || cost(bundle, 0) - (is_whole ? 1 : 0) >= 0) return false;

    const Id vector = build(bundle, 0);
    if (is_whole) {
      const Inst& last_step = module_[vector];
      rewrite(module_, construct, last_step.op, Operands(last_step.args()));
      construct.decorations = last_step.decorations;
      module_.unlink(vector);
      return true;
    }
    IdList operands(std::span<const Id>(parts.begin(), first));
    operands.push_back(vector);
    operands.insert(operands.end(), last, parts.end());
    module_.set_operands(construct, operands);
    return true;
  }

 private:
  bool is_plain_scalar(Id id) const {
    const Shape type = shape_of(module_, id);
    return type.lanes == 1 && !type.is_storage_only;
  }

  bool are_alike(Id first, Id second) const {
    const Inst& a = module_[first];
    const Inst& b = module_[second];
    const auto have_same_type = [&](Id x, Id y) {
      return module_.type_of(x) == module_.type_of(y) && is_plain_scalar(x);
    };
    return first != second && a.op == b.op && can_work_on_vectors(a.op) &&
           have_same_type(first, second) && a.decorations == b.decorations &&
           std::ranges::equal(a.args(), b.args(), have_same_type);
  }

  /// Whether it stands shortly before the vector, in its block.
  bool is_nearby(Id wanted) {
    while (!nearby_.contains(wanted)) {
      const Id id = module_.prev(searched_to_);
      if (nearby_.size() == kMaxDistance || effect(module_.op(id)) >= Effect::Terminator ||
          module_.op(id) == Op::ListHead)
        return false;
      if (module_.op(id) != Op::DebugInst) nearby_.insert(id);
      searched_to_ = id;
    }
    return true;
  }

  /// Whether one instruction can take the place of all in the bundle.
  bool is_operation(const Bundle& bundle) {
    const Inst& first = module_[bundle[0]];
    const Shape type = shape(module_, first.type);
    if (!may_restructure(context_, first) ||
        (first.op == Op::Select && type.scalar == Scalar::Bool))
      return false;
    return std::all_of(bundle.begin() + 1, bundle.end(),
                       [&](Id id) { return are_alike(bundle[0], id); }) &&
           std::ranges::all_of(bundle,
                               [&](Id id) { return module_[id].is_used_once && is_nearby(id); });
  }

  Bundle operands_of(const Bundle& bundle, uint32_t index) const {
    Bundle operands;
    for (Id id : bundle) operands.push_back(module_[id][index]);
    return operands;
  }

  bool are_constants(const Bundle& bundle) const {
    return std::ranges::all_of(bundle, [&](Id id) { return module_[id].is_constant; });
  }

  /// The vector from which all are extracted, or none.
  Id common_vector(const Bundle& bundle) const {
    const Id vector = from_scalar(module_, bundle[0]).vector;
    const auto is_from_it = [&](Id id) {
      return from_scalar(module_, id).vector == vector &&
             !has_trait(module_, module_[id], ~kRelaxedPrecision);
    };
    return vector && std::ranges::all_of(bundle, is_from_it) ? vector : Id{};
  }

  bool is_all_of(const Bundle& bundle, Id vector) const {
    for (uint32_t lane = 0; lane < bundle.size(); ++lane) {
      if (from_scalar(module_, bundle[lane]).index != lane) return false;
    }
    return bundle.size() == lanes_of(module_, vector);
  }

  /// The operand that is one scalar in all lanes of a product, which then needs no vector of it.
  std::optional<uint32_t> common_factor(const Bundle& bundle) const {
    for (uint32_t index = 0; index < 2 && module_.op(bundle[0]) == Op::FMul; ++index) {
      const Bundle factors = operands_of(bundle, index);
      if (std::ranges::count(factors, factors[0]) == std::ssize(factors)) return index;
    }
    return std::nullopt;
  }

  int cost_of_operation(const Bundle& bundle, uint32_t depth) {
    int total = 1 - static_cast<int>(bundle.size());
    const std::optional<uint32_t> factor = common_factor(bundle);
    for (uint32_t index = 0; index < module_[bundle[0]].count; ++index) {
      if (index != factor) total += cost(operands_of(bundle, index), depth + 1);
    }
    return total;
  }

  /// How many more instructions there are if the bundle becomes a vector in the best way.
  int cost(const Bundle& bundle, uint32_t depth) {
    if (are_constants(bundle)) return 0;
    if (const Id vector = common_vector(bundle)) {
      const auto freed =
          std::ranges::count_if(bundle, [&](Id id) { return module_[id].is_used_once; });
      return (is_all_of(bundle, vector) ? 0 : 1) - static_cast<int>(freed);
    }
    return depth < kMaxTreeDepth && is_operation(bundle)
               ? std::min(1, cost_of_operation(bundle, depth))
               : 1;
  }

  Id build(const Bundle& bundle, uint32_t depth) {
    const Inst& first = module_[bundle[0]];
    const Id type = vector_type(module_, first.type, bundle.size());
    const Operands scalars(bundle.data(), bundle.size());
    const Emitter emit{module_, position_};
    if (are_constants(bundle)) return module_.intern(Op::ConstantComposite, type, scalars);
    if (const Id vector = common_vector(bundle)) {
      if (is_all_of(bundle, vector)) return vector;
      IdList operands{vector, vector};
      for (Id id : bundle) operands.push_back(literal(from_scalar(module_, id).index));
      return emit(Op::VectorShuffle, type, operands, literals_from(2));
    }
    if (depth == kMaxTreeDepth || !is_operation(bundle) || cost_of_operation(bundle, depth) >= 1) {
      return emit(Op::CompositeConstruct, type, scalars);
    }
    const std::optional<uint32_t> factor = common_factor(bundle);
    IdList operands;
    for (uint32_t index = 0; index < first.count; ++index) {
      if (index != factor) operands.push_back(build(operands_of(bundle, index), depth + 1));
    }
    if (factor) operands.push_back(first[*factor]);
    return with_precision_of(first,
                             emit(factor ? Op::VectorTimesScalar : first.op, type, operands));
  }

  Id with_precision_of(const Inst& scalar, Id vector) {
    module_[vector].decorations = precision_of(module_, scalar);
    return vector;
  }

  const Context& context_;
  Module& module_;
  Id position_;
  /// What stands from `searched_to_` up to the vector.
  SparseSet nearby_;
  Id searched_to_;
};

}  // namespace

bool vectorize(Context& context, Function& /*function*/, const Census& census) {
  // LLVM's translator cannot read a vector that is built from shorter ones.
  if (context.module.is_kernel) return false;
  Vectorizer vectorizer(context);
  bool changed = false;
  for (Id seed : census.vectorizable) changed |= vectorizer.vectorize(seed);
  return changed;
}

}  // namespace whittle::spirv
