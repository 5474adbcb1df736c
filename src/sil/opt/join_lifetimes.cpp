#include "sil/opt/join_lifetimes.h"

#include <algorithm>

#include "sil/opt/lifetime_extender.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/liveness.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// Each copy is checked against all uses of its source, so much-used sources are left alone.
constexpr size_t kMaxUses = 512;

class Joiner {
 public:
  Joiner(Instruction& copy, Liveness& liveness)
      : copy_(copy), source_(copy.operand()), liveness_(liveness) {}

  void run() {
    if (source_->uses().size() > kMaxUses || !gather(source_) || !gather(copy_.result())) return;
    std::erase(uses_, &copy_);
    span({&uses_, &consumes_});
    for (const Instruction* consume : consumes_) {
      const bool is_shared =
          std::ranges::count(consumes_, consume) + std::ranges::count(uses_, consume) > 1;
      if (is_shared || liveness_.is_live_after(consume)) return;
    }
    std::vector<Instruction*> kept = destroys_;
    std::erase_if(kept, [&](Instruction* destroy) { return follows_consume(destroy); });
    if (kept.size() < destroys_.size() && !may_shorten(kept)) return;
    span({&uses_, &consumes_, &kept});
    join(kept);
  }

 private:
  /// A move only renames the value, so its result's lifetime joins too.
  bool gather(Value* first) {
    std::vector<Value*> pending = {first};
    while (!pending.empty() && uses_.size() + moves_.size() <= kMaxUses) {
      Value* value = pending.back();
      pending.pop_back();
      if (!gather_one(value, pending)) return false;
    }
    return pending.empty();
  }

  bool gather_one(Value* value, std::vector<Value*>& moved) {
    is_variable_ |= value->definition() && is_lexical(value);
    const Dependents dependents = find_dependents(value);
    escapes_ |= dependents.escape.user != nullptr;
    for (const Use use : dependents.uses) {
      if (use.user->is(Op::borrowed)) return false;
      uses_.push_back(use.user);
    }
    for (const Use end : dependents.ends) {
      if (end.user->is(Op::move_value) && !end.user->has("pointer_escape")) {
        moves_.push_back(end.user);
        moved.push_back(end.user->result());
      } else {
        (end.user->is(Op::destroy_value) ? destroys_ : consumes_).push_back(end.user);
      }
    }
    return !dependents.has_unknown_use;
  }

  void span(std::initializer_list<const std::vector<Instruction*>*> lists) {
    liveness_.reset(source_);
    for (const auto* list : lists) {
      for (Instruction* user : *list) liveness_.add(user);
    }
  }

  bool follows_consume(Instruction* destroy) {
    liveness_.reset(source_);
    liveness_.add(destroy);
    return std::ranges::any_of(consumes_,
                               [&](const Instruction* at) { return liveness_.is_live_after(at); });
  }

  bool may_shorten(const std::vector<Instruction*>& kept) {
    if (escapes_) return false;
    if (!is_variable_ && is_released_silently(source_)) return true;
    span({&uses_, &consumes_, &destroys_});
    const std::vector<Instruction*> before = liveness_.interior();
    span({&uses_, &consumes_, &kept});
    return std::ranges::none_of(before, [&](const Instruction* at) {
      return !liveness_.is_live_after(at) && std::ranges::count(destroys_, at) == 0 &&
             (std::ranges::count(consumes_, at) > 0 || std::ranges::count(uses_, at) == 0) &&
             observes_releases(*at);
    });
  }

  /// The liveness holds the joined lifetime.
  void join(std::vector<Instruction*> ends) {
    std::erase_if(ends, [&](const Instruction* at) { return liveness_.is_live_after(at); });
    ends.insert(ends.end(), consumes_.begin(), consumes_.end());
    const std::vector<Instruction*> open = open_places(liveness_, source_, ends);
    // A lifetime that was left open in a dead end may have uses there that are not seen.
    if (escapes_ && !open.empty()) return;
    for (Instruction* place : open) Builder::before(place).destroy_value(source_);
    for (Instruction* destroy : destroys_) {
      if (std::ranges::count(ends, destroy) == 0) destroy->erase();
    }
    copy_.result()->replace_all_uses_with(source_);
    copy_.erase();
    for (Instruction* move : moves_) {
      move->result()->replace_all_uses_with(source_);
      move->erase();
    }
    if (is_variable_ && !is_lexical(source_)) make_lexical();
  }

  void make_lexical() {
    const std::vector<Use> uses = source_->uses();
    Builder builder = source_->definition() ? Builder::after(source_->definition())
                                            : Builder::at_start(source_->block());
    Value* moved = builder.value("move_value [lexical] %0", {source_});
    for (const Use use : uses) use.user->set_operand(use.index, moved);
  }

  Instruction& copy_;
  Value* source_;
  Liveness& liveness_;
  std::vector<Instruction*> uses_;
  std::vector<Instruction*> consumes_;
  std::vector<Instruction*> destroys_;
  std::vector<Instruction*> moves_;
  bool escapes_ = false;
  bool is_variable_ = false;
};

}  // namespace

void join_lifetimes(Function& function) {
  Liveness liveness(function);
  for (Instruction* instruction : function.instructions()) {
    if (instruction->is_erased() || !instruction->is(Op::copy_value)) continue;
    const Value* source = instruction->operand();
    if (source->ownership == Ownership::Owned && !source->may_be_trivial) {
      Joiner(*instruction, liveness).run();
    }
  }
}

}  // namespace whittle::sil
