#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/small_vector.h"

namespace whittle::core {

/// The heart of SSA construction: each variable's current value, along every path at once.
///
/// A client visits blocks so that a block follows its forward predecessors. It takes a snapshot
/// where a block ends, and restores or merges snapshots where one begins. Writes form a tree whose
/// nodes are the snapshots, so a join costs only what changed since its paths parted.
///
/// Back edges are the client's: at a loop header it writes a phi to each variable that the loop
/// may change, and fills that phi from `get` at the back edge.
template <typename Value>
class SnapshotTable {
 public:
  using Variable = uint32_t;
  enum class Snapshot : uint32_t {};

  SnapshotTable() { clear(); }

  void clear() {
    values_.clear();
    rows_.clear();
    writes_.assign(1, Write{});
    head_ = 0;
  }

  /// A new variable, which holds `initial` in every snapshot until it is set.
  Variable add_variable(Value initial) {
    values_.push_back(initial);
    rows_.push_back(kNoRow);
    return static_cast<Variable>(values_.size() - 1);
  }

  Value get(Variable variable) const { return values_[variable]; }

  void set(Variable variable, Value value) {
    if (values_[variable] == value) return;
    writes_.push_back({head_, variable, values_[variable], value});
    head_ = static_cast<uint32_t>(writes_.size() - 1);
    values_[variable] = value;
  }

  Snapshot snapshot() const { return Snapshot{head_}; }

  void restore(Snapshot snapshot) {
    move_to(static_cast<uint32_t>(snapshot), [](Variable) {});
  }

  /// Enters a join. Each variable that differs among `edges` becomes `join(variable, values)`,
  /// where `values` has one entry an edge. `join` must not touch this table.
  template <typename Join>
  void merge(std::span<const Snapshot> edges, const Join& join) {
    merge(edges, [](Variable) { return true; }, join);
  }

  /// The same, but only for the variables that `is_live`. Each of the others costs nothing, however
  /// many edges there are, and is left with a value that it had before the paths parted.
  template <typename IsLive, typename Join>
  void merge(std::span<const Snapshot> edges, const IsLive& is_live, const Join& join) {
    const size_t width = edges.size();
    restore(edges.back());
    changed_.clear();
    incoming_.clear();
    const auto add_row = [&](Variable variable) {
      if (rows_[variable] != kNoRow || !is_live(variable)) return;
      rows_[variable] = static_cast<uint32_t>(changed_.size());
      changed_.push_back(variable);
      incoming_.resize(incoming_.size() + width, values_[variable]);
    };
    uint32_t ancestor = head_;
    for (size_t edge = width - 1; edge-- > 0;) {
      ancestor = std::min(ancestor, move_to(static_cast<uint32_t>(edges[edge]), add_row));
      for (size_t row = 0; row < changed_.size(); ++row) {
        incoming_[row * width + edge] = values_[changed_[row]];
      }
    }
    // Building on the common ancestor keeps the path to any later snapshot short.
    restore(Snapshot{ancestor});
    for (size_t row = 0; row < changed_.size(); ++row) {
      const Variable variable = changed_[row];
      const std::span<const Value> values(incoming_.data() + row * width, width);
      const bool agree = std::ranges::all_of(values, [&](Value v) { return v == values[0]; });
      rows_[variable] = kNoRow;
      set(variable, agree ? values[0] : join(variable, values));
    }
  }

 private:
  static constexpr uint32_t kNoRow = ~uint32_t{0};

  /// A parent always has a smaller index than its child.
  struct Write {
    uint32_t parent = 0;
    Variable variable = 0;
    Value before{};
    Value after{};
  };

  /// Returns the common ancestor of the old head and the new.
  template <typename BeforeChange>
  uint32_t move_to(uint32_t target, const BeforeChange& before_change) {
    redo_.clear();
    uint32_t from = head_;
    for (uint32_t to = target; from != to;) {
      if (from > to) {
        before_change(writes_[from].variable);
        values_[writes_[from].variable] = writes_[from].before;
        from = writes_[from].parent;
      } else {
        redo_.push_back(to);
        to = writes_[to].parent;
      }
    }
    for (size_t i = redo_.size(); i-- > 0;) {
      const Write& write = writes_[redo_[i]];
      before_change(write.variable);
      values_[write.variable] = write.after;
    }
    head_ = target;
    return from;
  }

  SmallVector<Value, 32> values_;
  SmallVector<Write, 64> writes_;
  uint32_t head_ = 0;

  SmallVector<uint32_t, 16> redo_;
  SmallVector<uint32_t, 32> rows_;
  SmallVector<Variable, 16> changed_;
  SmallVector<Value, 32> incoming_;
};

}  // namespace whittle::core
