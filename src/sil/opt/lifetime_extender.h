#pragma once

#include <span>
#include <vector>

#include "sil/ir/function.h"
#include "sil/opt/obstacle.h"
#include "sil/ownership/liveness.h"

namespace whittle::sil {

using Users = std::span<Instruction* const>;

/// Keeps a value alive for new users, by moving the ends of the scopes that it lives in.
///
///   %b = begin_borrow %x; end_borrow %b; use %b   =>   %b = begin_borrow %x; use %b; end_borrow %b
///
/// First ask whether that is possible, then add the uses, then call `repair`. A borrow may grow as
/// far as what it borrows lives. Borrowed memory must stay unwritten, an access must not come to
/// overlap another, and a release moves only where no program can tell.
class LifetimeExtender {
 public:
  /// Whether an owned value may be destroyed later, or only scopes may grow.
  enum class Releases : uint8_t { MayMove, Stay };

  explicit LifetimeExtender(Function& function) : liveness_(function) {}

  /// `value` is an object or an interior address, and its definition dominates the users.
  Obstacle can_cover(Value* value, Users users, Releases releases = Releases::MayMove);
  /// Whether what `load` reads stays in memory, unchanged, until the users have run.
  Obstacle can_borrow_memory(Instruction* load, Users users, Releases releases);

  /// Moves ends so that `value`, and all that it lives in, reach all their uses.
  void repair(Value* value);
  /// Gives a new borrow scope its ends, after its uses.
  void close_scope(Value* scope);

 private:
  Obstacle can_cover_all(std::vector<Value*> pending, Users users, Releases releases);
  Obstacle can_extend(Value* scope, Users users, Releases releases, std::vector<Value*>& pending);
  Obstacle check_memory(Instruction* load, Users users, std::vector<Value*>& pending);
  void span(const Value* definition, Users users);
  /// Returns whether anything moved.
  bool place_ends(Value* scope, bool is_new);

  Liveness liveness_;
};

std::vector<Instruction*> users_of(std::span<const Use> uses);

/// The places on the boundary of a value's liveness that none of `ends` leads to.
std::vector<Instruction*> open_places(const Liveness& liveness, const Value* value, Users ends);

/// Removes the scope ends and `destroy_value`s among the value's own uses.
void erase_ends(Value* value);

}  // namespace whittle::sil
