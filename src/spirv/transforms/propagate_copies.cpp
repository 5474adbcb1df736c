#include "spirv/transforms/propagate_copies.h"

#include <set>

#include "spirv/analysis/calls.h"
#include "spirv/analysis/pointers.h"
#include "spirv/analysis/speculation.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/constants.h"
#include "spirv/ir/declarations.h"
#include "spirv/ir/edits.h"
#include "spirv/ir/side_table.h"
#include "spirv/ir/views.h"
#include "spirv/transforms/logical_copies.h"

namespace whittle::spirv {
namespace {

/// Bounds the look back from a stored value: an extract counts one, and a construct two.
constexpr uint32_t kMaxOriginDepth = 8;

/// A constant must fit in one instruction.
constexpr uint32_t kMaxTableMembers = 16'384;

/// A root pointer and the indices from there. Equal constant indices have equal ids.
using Place = IdList;
/// Constant indices into an aggregate.
using PartPath = std::vector<uint32_t>;

class CopyPropagator {
 public:
  CopyPropagator(const Context& context, Function& function)
      : context_(context),
        module_(context.module),
        function_(function),
        variables_(module_),
        tables_(module_),
        load_times_(module_) {}

  bool run() {
    bool changed = false;
    for (Id id : module_.list(function_.variables)) {
      Inst& inst = module_[id];
      if (inst.op == Op::Variable && inst.initializer() && has_trait(module_, inst, kNonWritable))
        changed |= share_table(id, inst.initializer());
      variables_.insert(id);
      copies_.push_back({.variable = id,
                         .is_copy = inst.op == Op::Variable && !inst.initializer() &&
                                    (context_.goal == Goal::Legalize ||
                                     member_count(module_, pointee(module_, inst.type)))});
    }
    candidates_ = std::ranges::count(copies_, true, &Copy::is_copy);
    for (Id id : module_.list(function_.body)) {
      if (candidates_ == 0) break;
      scan(id);
    }
    for (const Copy& copy : copies_) {
      if (copy.is_copy && !copy.stores.empty())
        changed |= make_table(copy) || read_from_source(copy);
    }
    if (changed) module_.resolve_list(function_.body);
    return changed;
  }

 private:
  struct Copy {
    Id variable;
    bool is_copy;
    /// All loads stand after the first store, in its arm.
    bool is_read_in_arm = true;
    /// The stores before this index stand in the first one's block, before any load.
    size_t filling_stores = 0;
    uint32_t block = 0;
    uint32_t depth = 0;
    uint32_t arm = 0;
    /// When the scan last passed anything that may write the variable.
    uint32_t write_time = 0;
    std::vector<Id> stores;
    std::vector<Id> loads;
  };

  Copy* copy_at(Id pointer) {
    const uint32_t number = variables_.find(root_of(module_, pointer));
    return number == SparseSet::kAbsent ? nullptr : &copies_[number];
  }

  void scan(Id id) {
    const Inst& inst = module_[id];
    // Time stands still in a loop, where anything may come before anything else.
    if (open_loops_ == 0) ++time_;
    if (is_marker(inst.op)) {
      ++block_;
      open_loops_ += inst.op == Op::Loop;
      open_loops_ -= inst.op == Op::End && module_.op(inst.link()) == Op::Loop;
      if (!is_opener(inst.op)) arms_.pop_back();
      if (inst.op != Op::End) arms_.push_back(block_);
    }
    if (is_access_chain(inst.op) || inst.op == Op::DebugInst) return;
    for_each_possible_pointer(inst, [&](const Id& operand) {
      Copy* copy = copy_at(operand);
      if (copy == nullptr) return;
      if (inst.op != Op::Load) {
        copy->write_time = time_;
      } else if (is_aggregate(module_, inst.type)) {
        load_times_[id] = time_;
      }
      if (!copy->is_copy) return;
      if (&operand != &inst.pointer() || inst.is_pinned ||
          (!reads_place(inst.op) &&
           (inst.op != Op::Store || !may_be_copied(module_[inst.stored()])))) {
        copy->is_copy = false;
        --candidates_;
      } else if (reads_place(inst.op)) {
        copy->loads.push_back(id);
        copy->is_read_in_arm &= copy->depth < arms_.size() && arms_[copy->depth] == copy->arm;
      } else {
        note_store(*copy, id);
      }
    });
  }

  /// All but Load are not valid on a local variable: HLSL front ends count on this transform.
  static bool reads_place(Op op) {
    return op == Op::Load || op == Op::ImageTexelPointer || op == Op::GlslInterpolateAtCentroid ||
           op == Op::GlslInterpolateAtSample || op == Op::GlslInterpolateAtOffset;
  }

  static bool may_be_copied(const Inst& value) {
    return value.op == Op::Load || value.op == Op::CompositeExtract ||
           value.op == Op::CopyLogical || value.op == Op::CompositeConstruct ||
           value.op == Op::CompositeInsert || value.is_constant;
  }

  void note_store(Copy& copy, Id id) const {
    if (copy.stores.empty()) {
      copy.block = block_;
      copy.depth = static_cast<uint32_t>(arms_.size()) - 1;
      copy.arm = arms_.back();
    }
    copy.stores.push_back(id);
    if (copy.loads.empty() && copy.block == block_) copy.filling_stores = copy.stores.size();
  }

  /// The one constant that the stores put in the variable, whole or member by member, or none.
  Id stored_constant(const Copy& copy) {
    const Id type = value_type(module_, copy.variable);
    const bool is_whole = module_[copy.stores[0]].pointer() == copy.variable;
    const uint32_t count = is_whole ? 1 : member_count(module_, type).value_or(~0U);
    if (count > copy.stores.size() || count > kMaxTableMembers) return {};
    IdList parts(count, Id{});
    for (Id id : copy.stores) {
      const Inst& store = module_[id];
      const IdList path = path_of(module_, store.pointer());
      if (!module_[store.stored()].is_constant || path.size() != (is_whole ? 0 : 1)) return {};
      const uint64_t index = is_whole ? 0 : integer_value(module_, path[0]).value_or(count);
      if (index >= count || (parts[index] && parts[index] != store.stored())) return {};
      parts[index] = store.stored();
    }
    if (std::ranges::count(parts, Id{}) > 0) return {};
    return is_whole ? parts[0] : module_.intern(Op::ConstantComposite, type, parts);
  }

  /// Front ends copy a constant array wherever it is indexed; one variable serves them all.
  bool make_table(const Copy& copy) {
    const Id value = stored_constant(copy);
    if (!value) return false;
    for (Id store : copy.stores) module_.unlink(store);
    Inst& variable = module_[copy.variable];
    if (!share_table(copy.variable, value)) {
      module_.set_operands(variable, {literal(spv::StorageClass::Function), value});
    }
    return true;
  }

  /// Replaces a variable that always holds `value` with an earlier one that does.
  bool share_table(Id variable, Id value) {
    Id& table = tables_[value];
    if (!table) table = variable;
    if (table == variable || module_[table].decorations != module_[variable].decorations)
      return false;
    module_.replace(variable, table);
    return true;
  }

  Place place_of(Id pointer) {
    Place place{root_of(module_, pointer)};
    for (Id index : path_of(module_, pointer)) {
      const std::optional<uint64_t> value = integer_value(module_, index);
      place.push_back(value && *value <= UINT32_MAX ? make_uint(module_, *value) : index);
    }
    return place;
  }

  /// The read-only place that holds `value`, but for the layout of its type, or an empty one.
  Place origin(Id value, uint32_t depth = 0) {
    const Inst& inst = module_[value];
    if (depth > kMaxOriginDepth || has_trait(module_, inst, kIdentityTraits)) return {};
    switch (inst.op) {
      case Op::CopyLogical: return origin(Unary(inst).operand(), depth + 1);
      case Op::Load: {
        const bool is_plain = !inst.is_pinned && !MemoryAccess(inst).has_memory_operands() &&
                              !has_trait(module_, module_[inst.pointer()], kNonUniform);
        return is_plain && (never_changes(inst.pointer()) || reads_final_value(value))
                   ? place_of(inst.pointer())
                   : Place();
      }
      case Op::CompositeExtract: {
        Place place = origin(Extract(inst).composite(), depth + 1);
        if (place.empty()) return {};
        for (Id index : Extract(inst).path()) place.push_back(make_uint(module_, index.index));
        return place;
      }
      case Op::CompositeConstruct: return origin_of_construct(inst, depth + 2);
      case Op::CompositeInsert: return origin_of_inserts(value, depth + 2);
      default: return {};
    }
  }

  /// Whether it loads from a local variable that nothing writes from then on.
  bool reads_final_value(Id load) {
    const Copy* source = copy_at(module_[load].pointer());
    return source != nullptr && module_.op(source->variable) == Op::Variable &&
           !context_.has_one_memory && source->write_time < load_times_.get(load);
  }

  /// A mesh shader may only read the payload that its task shader wrote.
  bool never_changes(Id pointer) const {
    return memory_of(context_, pointer) == Memory::ReadOnly ||
           (storage_of(module_, root_of(module_, pointer)) ==
                spv::StorageClass::TaskPayloadWorkgroupEXT &&
            only_stage(module_) == spv::ExecutionModel::MeshEXT);
  }

  /// The place from which `indices` lead to `part`. Empty if `part` does not end in them.
  static Place whole_of(Place part, std::span<const Id> indices) {
    if (part.size() <= indices.size() ||
        !std::equal(indices.begin(), indices.end(), part.end() - std::ssize(indices))) {
      return {};
    }
    part.resize(part.size() - indices.size());
    return part;
  }

  /// The place of which an aggregate is a copy, going by its `part` at the literal `path`.
  Place origin_by_part(Id part, Operands path, uint32_t depth) {
    Place place = origin(part, depth);
    if (place.empty()) return {};
    IdList indices;
    for (Id index : path) indices.push_back(make_uint(module_, index.index));
    return whole_of(std::move(place), Operands(indices));
  }

  Place origin_of_construct(const Inst& construct, uint32_t depth) {
    if (member_count(module_, construct.type) != construct.count) return {};
    Place whole;
    for (uint32_t i = 0; i < construct.count; ++i) {
      const Place found = origin_by_part(construct[i], {literal(i)}, depth);
      if (found.empty() || (i > 0 && found != whole)) return {};
      whole = found;
    }
    return whole;
  }

  /// The last inserts must take their objects from one place, and together replace every part of
  /// what they start from.
  Place origin_of_inserts(Id value, uint32_t depth) {
    const Id type = module_.type_of(value);
    Place whole;
    std::set<PartPath> inserted;
    while (module_.op(value) == Op::CompositeInsert &&
           !has_trait(module_, module_[value], kIdentityTraits)) {
      const Insert insert(module_[value]);
      const Place found = origin_by_part(insert.object(), Operands(insert.path()), depth);
      if (found.empty() || (!whole.empty() && found != whole)) break;
      whole = found;
      PartPath path;
      for (Id index : insert.path()) path.push_back(index.index);
      inserted.insert(std::move(path));
      value = insert.composite();
    }
    PartPath root;
    return is_covered(inserted, root, type) ? whole : Place();
  }

  /// The place of which the variable is a copy, going by one store.
  Place source_of(const Inst& store) {
    Place stored = origin(store.stored());
    return whole_of(std::move(stored), Operands(place_of(store.pointer())).subspan(1));
  }

  Id type_at(const Place& place) const {
    Id type = value_type(module_, place[0]);
    for (size_t i = 1; i < place.size(); ++i) {
      type = member_type(module_, type, integer_value(module_, place[i]).value_or(~0U));
    }
    return type;
  }

  /// Whether the part at `place` lies in one of `stored`, or is made up of such parts.
  bool is_covered(std::set<PartPath>& stored, PartPath& place, Id type) const {
    if (stored.contains(place)) return true;
    const uint32_t members = member_count(module_, type).value_or(0);
    for (uint32_t i = 0; i < members; ++i) {
      place.push_back(i);
      const bool has_member = is_covered(stored, place, member_type(module_, type, i));
      place.pop_back();
      if (!has_member) return false;
    }
    if (members > 0) stored.insert(place);
    return members > 0;
  }

  /// Reading a part of a copy that was never stored is harmless. Reading it from the source is not:
  /// the descriptor may be unbound, or its range may end before that part.
  bool reads_only_what_was_copied(const Copy& copy) const {
    if (!copy.is_read_in_arm) return false;
    std::set<PartPath> stored;
    for (Id store : std::span(copy.stores).first(copy.filling_stores)) {
      if (module_[store].pointer() == copy.variable) return true;
      PartPath place;
      const IdList path = path_of(module_, module_[store].pointer());
      for (Id index : path) {
        if (const auto value = integer_value(module_, index)) place.push_back(*value);
      }
      if (place.size() == path.size()) stored.insert(std::move(place));
    }
    return std::ranges::all_of(copy.loads, [&](Id load) {
      PartPath place;
      Id type = value_type(module_, copy.variable);
      for (Id index : path_of(module_, module_[load].pointer())) {
        const std::optional<uint64_t> value = integer_value(module_, index);
        if (!value || context_.has_physical_addressing || stored.contains(place)) break;
        place.push_back(*value);
        type = member_type(module_, type, *value);
      }
      return is_covered(stored, place, type);
    });
  }

  bool read_from_source(const Copy& copy) {
    const Place source = source_of(module_[copy.stores[0]]);
    const bool is_fixed = are_fixed(module_, source);
    const bool is_filled_first = copy.is_read_in_arm && copy.filling_stores == copy.stores.size();
    if (source.empty() || (!is_filled_first && !is_fixed)) return false;
    // Handles have no other way to become legal.
    const bool is_required = context_.goal == Goal::Legalize &&
                             !shape(module_, value_type(module_, copy.variable)).is_data;
    if (!is_required && !is_always_readable(module_, source[0]) &&
        !reads_only_what_was_copied(copy)) {
      return false;
    }
    for (Id store : copy.stores) {
      if (source_of(module_[store]) != source) return false;
      // Parts that this trip of a loop does not store still hold what an earlier source gave.
      if (!is_fixed && !are_fixed(module_, path_of(module_, module_[store].pointer())))
        return false;
    }

    const spv::StorageClass storage = storage_of(module_, source[0]);
    std::vector<Place> places;
    for (Id load : copy.loads) {
      const IdList path = path_of(module_, module_[load].pointer());
      // Vulkan allows only uniform indices into push constants; a copy is the way around that.
      if (storage == spv::StorageClass::PushConstant && !are_fixed(module_, path)) return false;
      Place& place = places.emplace_back(source);
      place.insert(place.end(), path.begin(), path.end());
      const Id pointer = module_[load].pointer();
      // Rebuilding a part in the copy's layout costs less than the copy, but the whole does not.
      const Id type = value_type(module_, pointer);
      const bool fits =
          type_at(place) == type || (!path.empty() && module_.op(load) == Op::Load &&
                                     can_expand_logical_copy(module_, type_at(place), type));
      if (!fits || has_trait(module_, module_[pointer], kNonUniform)) return false;
    }
    // Indexing an array of descriptors dynamically needs capabilities that a local array does not.
    if (source.size() == 1 && is_descriptor_array(module_, source[0]) &&
        context_.goal != Goal::Legalize) {
      return false;
    }
    // A source that is itself a copy now has loads that the scan has not seen.
    if (Copy* original = copy_at(source[0])) original->is_copy = false;
    for (size_t i = 0; i < places.size(); ++i) redirect(copy.loads[i], storage, places[i]);
    for (Id store : copy.stores) module_.unlink(store);
    return true;
  }

  void redirect(Id id, spv::StorageClass storage, const Place& place) {
    Inst& load = module_[id];
    const Id type = type_at(place);
    const bool changes_layout = type != value_type(module_, load.pointer());
    load.pointer() =
        module_.emit_before(id, Op::AccessChain, pointer_type(module_, storage, type), place);
    if (!changes_layout) return;
    rewrite(module_, load, Op::CopyLogical,
            {module_.emit_before(id, Op::Load, type, {load.pointer()})});
    expand_logical_copy(module_, id);
  }

  const Context& context_;
  Module& module_;
  Function& function_;
  SparseSet variables_;
  /// By the numbers of `variables_`.
  std::vector<Copy> copies_;
  size_t candidates_ = 0;
  std::vector<uint32_t> arms_{1};
  uint32_t block_ = 1;
  uint32_t time_ = 0;
  uint32_t open_loops_ = 0;
  /// For a constant, the first variable that always holds it.
  SideTable<Id> tables_;
  SideTable<uint32_t> load_times_;
};

}  // namespace

bool propagate_copies(const Context& context, Function& function) {
  return CopyPropagator(context, function).run();
}

}  // namespace whittle::spirv
