#pragma once

#include "core/buckets.h"
#include "core/snapshot_table.h"
#include "spirv/simplify/builder.h"
#include "spirv/simplify/memory.h"

namespace whittle::spirv {

// Promotion may make this many phi operands in a function, and so many more for each access to the
// variable that needs them. docs/optimizer.md states the bound.
inline constexpr uint64_t kBasePhiOperands = 30'000;
inline constexpr uint64_t kPhiOperandsPerAccess = 32;
/// An OpPhi with more does not fit the 65,535 words of an instruction.
inline constexpr uint32_t kMaxPhiEdges = 32'766;
static_assert(kBasePhiOperands < kMaxPhiEdges, "a label that is too wide must exceed the base");

/// Turns local variables into SSA values during a forward walk.
///
///   store v, a;  if c { store v, b };  load v   =>   phi a, b
///
/// A variable qualifies if it is only loaded and stored, whole or through constant indices or a
/// lane index, so that no other pointer can reach it. Phis are made only where it may still be
/// read.
///
/// N variables that live through a label with N edges would need N times N phi operands. Those that
/// would cost far more than their accesses stay in memory.
///
/// The task's `Promotion` may ask for less. With some kinds the variables that qualify stay, and
/// only their accesses change.
class Promoter {
 public:
  using Table = core::SnapshotTable<Id>;
  using Snapshot = Table::Snapshot;

  explicit Promoter(Builder& builder) : builder_(builder), module_(builder.module) {}

  /// Looks at the function before the walk, and takes the variables that become values out of it.
  /// Returns whether any variable qualifies.
  /// In a walk that is only for variables, any temporary is one that an earlier walk has declined.
  bool prepare(Function& function, bool is_only_for_variables);
  /// The instructions that `prepare` has looked at.
  size_t scanned_count() const { return scanned_count_; }
  /// Whether any variable becomes values, so that not only its accesses change.
  bool removes_variables() const { return removes_variables_; }
  /// After a walk: whether a variable may qualify next time, since it has got constant indices, or
  /// a pointer to it has been promoted.
  bool may_promote_more() const;
  /// The variable stays in memory because of an index, which may yet become a constant.
  bool is_waiting(Id pointer) const {
    const uint32_t index = variable_index(pointer);
    return index != kNoVariable && variables_[index].has_dynamic_index;
  }
  /// For an index into such a variable that has become a constant, or has not.
  void note_index(Id pointer, bool is_constant) {
    Variable& variable = variables_[variable_index(pointer)];
    (is_constant ? variable.has_gained_constant_index : variable.keeps_dynamic_index) = true;
  }

  /// Whether the accesses through this pointer are for `load` and `store`.
  bool rewrites(Id pointer) const {
    const uint32_t index = variable_index(pointer);
    return index != kNoVariable && variables_[index].qualifies;
  }
  /// Whether this pointer, a variable or what leads into one, goes with its accesses.
  bool removes(Id pointer) const {
    return rewrites(pointer) &&
           (!variables_[variable_index(pointer)].stays ||
            (promotion_ == Promotion::WholeAccesses && module_.op(pointer) != Op::Variable));
  }
  /// The value that replaces the load, or the load itself.
  Id load(Id id);
  void store(Id id);

  void pass_marker() { ++block_; }

  Snapshot snapshot() const { return table_.snapshot(); }
  void restore(Snapshot snapshot) { table_.restore(snapshot); }

  /// Enters a label, whose phis end before `code`. `make_phi(type, variable, values)` gives what
  /// joins values.
  template <typename MakePhi>
  void merge(Id label, Id code, std::span<const Snapshot> edges, const MakePhi& make_phi) {
    const Id opener = module_[label].link();
    const auto is_live = [&](uint32_t index) {
      return is_live_at(variables_[index], module_[label].get(slot::kTime),
                        module_[opener].get(slot::kRegionNumber));
    };
    SmallVector<uint32_t, 8> described;
    table_.merge(edges, is_live, [&](uint32_t index, std::span<const Id> values) {
      const Variable& variable = variables_[index];
      if (variable.debug_declare) described.push_back(index);
      IdList defined(values.data(), values.data() + values.size());
      for (Id& value : defined) value = or_undefined(module_.resolve(value), variable);
      return make_phi(variable.type, module_[variable.id], defined);
    });
    // An If may become selects, and then only this tells a debugger what the variable holds.
    for (uint32_t index : described) {
      if (module_.op(opener) == Op::If && shape(module_, variables_[index].type).is_data) {
        describe(variables_[index], value_of(index), code);
      }
    }
  }

  /// Adds a phi for each variable that the loop may change. Returns the first of them, or what
  /// follows the loop's own phis.
  Id enter_loop(Id loop);
  /// The value that a phi from `enter_loop` takes around the back edge.
  Id value_at_latch(const Inst& phi) {
    const uint32_t index = phi.get(slot::kVariable) - 1;
    return or_undefined(value_of(index), variables_[index]);
  }
  MemorySet memories_written_in(Id loop);

 private:
  static constexpr uint32_t kNoVariable = ~0U;

  /// A phi in the table may have become a select, and that something simpler.
  Id value_of(uint32_t variable) const { return module_.resolve(table_.get(variable)); }

  struct Variable {
    Id id;
    Id type;
    Id debug_declare;
    bool qualifies = true;
    bool stays = false;  ///< In memory, although it qualifies.
    bool has_chain = false;
    bool may_forward = false;  ///< Some block accesses it whole more than once.
    bool has_dynamic_index = false;
    bool has_gained_constant_index = false;
    bool keeps_dynamic_index = false;
    /// Its first access stores it whole, and the others follow within that store's arm.
    bool is_confined = false;
    uint32_t first_arm = 0;  ///< Zero until it is accessed.
    uint32_t first_depth = 0;
    uint32_t regions_before = 0;  ///< How many were opened before its first access.
    uint32_t entered_loop = 0;
    // For a variable that stays: two times, and the number of blocks that store to it.
    uint32_t last_whole_access = 0;
    uint32_t last_store = 0;
    uint32_t storing_blocks = 0;
    uint32_t stores = 0;
    uint32_t loads = 0;
    /// The last time at which it may be read. A read in a loop may recur until that loop ends.
    uint32_t last_read = 0;
    uint32_t last_reading_loop = 0;  ///< The outermost around its last read, until the scan ends.
  };

  /// What the current block has done with a variable that stays.
  struct InBlock {
    uint32_t block = ~0U;
    Id value;
    Id unread_store;
  };

  struct Store {
    uint32_t variable;
    uint32_t region;
  };

  struct Region {
    Id opener;
    uint32_t parent;
    uint32_t outermost_loop;  ///< Zero outside loops.
    uint32_t start_time;
    uint32_t first_store;
    uint32_t end_time = 0;
    uint32_t end_store = 0;
    uint32_t end_edges = 0;
    /// Into its Loop, its Continuing and the Cases that are fallen into.
    uint32_t inner_edges = 0;
    MemorySet written = 0;
  };

  struct OpenArm {
    uint32_t number;
    uint32_t region;
  };

  uint32_t variable_index(Id pointer) const {
    if (variables_.empty()) return kNoVariable;
    const Inst& inst = module_[pointer];
    const bool is_tracked = (inst.op == Op::Variable && !inst.is_global) ||
                            is_access_chain(inst.op) || inst.op == Op::CopyObject;
    return is_tracked ? inst.get(slot::kVariable) - 1 : kNoVariable;
  }
  /// Whether the value that the variable has at this time, at a label of this region, may be read.
  static bool is_live_at(const Variable& variable, uint32_t time, uint32_t region) {
    return variable.last_read >= time &&
           !(variable.is_confined && variable.regions_before > region);
  }
  Id or_undefined(Id value, const Variable& variable);

  bool may_need_illegal_phi(const Variable& variable) const;
  bool forwards_within_blocks() const {
    return promotion_ == Promotion::WithinBlocks ||
           promotion_ == Promotion::WithinBlocksAndWrittenOnce;
  }
  void apply_filter(Variable& variable) const;
  Id load_within_block(Id id, uint32_t index);
  void store_within_block(Id id, uint32_t index);
  InBlock& in_block(uint32_t index);
  Id whole_value(uint32_t index);
  void scan(Id id);
  void scan_marker(Id id);
  void scan_exit(Id label);
  void scan_chain(Inst& chain);
  void scan_access(Id pointer, bool is_store);
  void keep_in_memory(Id pointer);
  void limit_phi_operands();
  void add_loop_phi(uint32_t index, Id position);
  void describe(const Variable& variable, Id value, Id position);

  /// Literal indices, and perhaps the value of one more that picks a lane.
  struct Path {
    IdList indices;
    Id dynamic_lane;
  };
  Path path_to(Id pointer) const;

  Builder& builder_;
  Module& module_;
  Promotion promotion_ = Promotion::Full;
  Table table_;
  SmallVector<InBlock, 32> in_block_;  ///< By variable.
  SmallVector<Variable, 32> variables_;
  SmallVector<Region, 16> regions_;
  SmallVector<Store, 64> stores_;
  SmallVector<OpenArm, 16> arms_;
  /// Each marker that the scan passes starts a new time, which also numbers the arm that it begins.
  uint32_t time_ = 0;
  size_t scanned_count_ = 0;
  /// No less than the operands of all phis that promotion would make.
  uint64_t phi_operand_bound_ = 0;
  /// From `limit_phi_operands`, which runs where looking at all stores of each loop takes too long:
  /// the variables that need a phi, by the loop's region.
  std::optional<core::Buckets> loop_variables_;
  uint32_t block_ = 0;  ///< Counts the markers that the walks have passed.
  bool promotes_pointers_ = false;
  bool removes_variables_ = false;
};

/// Says why each local variable is still in memory.
void report_remaining_variables(const Context& context, const Function& function);

}  // namespace whittle::spirv
