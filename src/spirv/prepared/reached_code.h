#pragma once

// Follows control flow with what the constants decide, and jumps over the arms that cannot run.
//
//   If true  a;  Exit  Else  b;  Exit  End  x = Phi(a, b)   =>   a, which x equals
//
// It goes from landmark to landmark and edits nothing. It only notes how the instructions that it
// reaches would change, and which are needed.

#include "spirv/prepared/known_values.h"
#include "support/arena.h"
#include "support/flat_map.h"

namespace whittle::spirv {

class ReachedCode {
 public:
  ReachedCode(const Outline& outline, const SpecValues& constants);

  /// The instruction as it stands once dead arms are gone, with its operands still unresolved.
  const Inst& current(Id id) const {
    const Inst& inst = module_[id];
    if (inst.op != Op::Phi && effect(inst.op) < Effect::Terminator) return inst;
    const Inst* edited = edits_.find(id.index);
    return edited != nullptr ? *edited : inst;
  }

  /// Calls `visit(Id)` for what an owner keeps if it stays.
  template <typename Visit>
  void for_each_part_of(uint32_t owner, const Visit& visit) const {
    for (uint32_t at = last_parts_[owner]; at != 0; at = parts_[at].earlier) {
      if (parts_[at].id) visit(parts_[at].id);
    }
  }

  KnownValues values;

 private:
  /// The old places of the edges that can be taken.
  using Edges = SmallVector<uint32_t, 4>;

  struct OpenRegion {
    uint32_t opener;  ///< Its landmark.
    uint32_t owner;
    bool has_one_arm = false;  ///< It is a Scope, or its outcome is known.
    bool has_latch = false;
    Edges to_end = {};
    Edges to_next_arm = {};
    uint32_t last_exit = 0;  ///< In `parts_`.
  };
  struct Part {
    Id id;
    uint32_t earlier;
  };

  void follow(const FunctionOutline& function);
  // Each of these returns the next landmark to visit.
  uint32_t visit(uint32_t at);
  uint32_t open_region(uint32_t at);
  uint32_t next_arm(uint32_t at);
  uint32_t close_region(uint32_t at);
  uint32_t dissolve(uint32_t end, const OpenRegion& region);
  uint32_t enter_label(uint32_t at, const Edges& edges);
  uint32_t take_only_edge(uint32_t at, uint32_t edge);

  uint32_t case_for(uint32_t cases, uint64_t selector) const;
  void visit_exit(const Landmark& exit);
  void visit_call(Call call);
  void keep_edges(Id phi, const Edges& edges);
  uint32_t add_part(uint32_t owner, Id id);
  void add_dead_end(Id id);
  Inst& edit(Id id, Op op, size_t operand_count);

  const Outline& outline_;
  const Module& module_;
  std::span<const Landmark> landmarks_;
  uint32_t function_owner_ = 0;
  std::vector<OpenRegion> open_;
  /// The last effect, marker or terminator that was reached and has not been dissolved.
  Id last_kept_;

  std::vector<Part> parts_;
  std::vector<uint32_t> last_parts_;  ///< By owner.
  FlatMap<uint32_t, Inst> edits_;
  Arena operands_;
  /// By the index of a function that is called: the constant, if any, that all calls pass for each
  /// parameter.
  FlatMap<uint32_t, std::vector<std::optional<uint64_t>>> arguments_;
};

}  // namespace whittle::spirv
