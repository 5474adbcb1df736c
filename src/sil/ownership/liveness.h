#pragma once

#include <span>
#include <vector>

#include "core/liveness.h"
#include "sil/ir/function.h"

namespace whittle::sil {

/// The core's live range, made exact to the instruction: the points on paths from a definition to
/// a set of users. One object serves many values in turn, while the control flow stays as it is.
class Liveness {
 public:
  explicit Liveness(Function& function) : function_(function) {}

  void reset(const Value* definition);
  void add(Instruction* user);
  void add(std::span<const Use> uses);

  bool is_live_in(const Block* block) const { return range_.is_live_in(block->id); }
  bool is_live_out(const Block* block) const { return range_.is_live_out(block->id); }
  /// Whether `instruction` follows the definition and some user follows it.
  bool is_live_after(const Instruction* instruction) const;
  /// The same, or `instruction` is a user itself.
  bool is_live_before(const Instruction* instruction) const;
  /// A user that follows `instruction`, which must be live after.
  Instruction* user_after(const Instruction* instruction) const;

  /// The defining block and those into which the value is live.
  std::vector<Block*> blocks() const;
  Instruction* last_user(const Block* block) const { return last_users_[block->id]; }
  /// All instructions after which the value is live.
  std::vector<Instruction*> interior() const;

  /// The instructions before which the value has just died: one on every path, except where its
  /// last user is a `br` or leaves the function. Needs a function without critical edges.
  std::vector<Instruction*> boundary() const;

 private:
  bool follows_definition(const Instruction* instruction) const;

  Function& function_;
  const Value* definition_ = nullptr;
  core::LiveRange range_;
  std::vector<Instruction*> last_users_;
  std::vector<uint32_t> used_blocks_;
};

}  // namespace whittle::sil
