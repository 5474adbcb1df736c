#include "sil/ownership/liveness.h"

#include "sil/ir/control_flow.h"

namespace whittle::sil {

void Liveness::reset(const Value* definition) {
  definition_ = definition;
  range_.reset(function_.control_flow().graph(), definition->block()->id);
  last_users_.resize(function_.block_id_limit());
  for (const uint32_t id : used_blocks_) last_users_[id] = nullptr;
  used_blocks_.clear();
}

void Liveness::add(Instruction* user) {
  const uint32_t id = user->block()->id;
  if (!function_.control_flow().is_reachable(user->block())) return;
  if (!last_users_[id]) {
    used_blocks_.push_back(id);
    range_.add_use(id);
  } else if (!last_users_[id]->comes_before(user)) {
    return;
  }
  last_users_[id] = user;
}

void Liveness::add(std::span<const Use> uses) {
  for (const Use use : uses) add(use.user);
}

bool Liveness::follows_definition(const Instruction* instruction) const {
  if (instruction->block() != definition_->block()) return is_live_in(instruction->block());
  return definition_->is_argument() || definition_->definition()->comes_before(instruction);
}

bool Liveness::is_live_after(const Instruction* instruction) const {
  if (!follows_definition(instruction)) return false;
  const Instruction* last = last_user(instruction->block());
  return is_live_out(instruction->block()) || (last && instruction->comes_before(last));
}

bool Liveness::is_live_before(const Instruction* instruction) const {
  return instruction == last_user(instruction->block()) || is_live_after(instruction);
}

Instruction* Liveness::user_after(const Instruction* instruction) const {
  Instruction* last = last_user(instruction->block());
  if (last && instruction->comes_before(last)) return last;
  std::vector<bool> seen(function_.block_id_limit());
  std::vector<const Block*> pending = {instruction->block()};
  for (size_t next = 0; next < pending.size(); ++next) {
    for (const Block* successor : pending[next]->successors()) {
      if (!is_live_in(successor) || seen[successor->id]) continue;
      if (last_user(successor)) return last_user(successor);
      seen[successor->id] = true;
      pending.push_back(successor);
    }
  }
  return nullptr;
}

std::vector<Block*> Liveness::blocks() const {
  std::vector<Block*> all;
  for (const core::Node node : range_.nodes()) all.push_back(function_.block(node));
  return all;
}

std::vector<Instruction*> Liveness::interior() const {
  std::vector<Instruction*> all;
  for (const Block* block : blocks()) {
    const bool starts_here = block == definition_->block() && !definition_->is_argument();
    Instruction* at = starts_here ? definition_->definition()->next() : block->first();
    for (; at && is_live_after(at); at = at->next()) all.push_back(at);
  }
  return all;
}

std::vector<Instruction*> Liveness::boundary() const {
  std::vector<Instruction*> places;
  for (const Block* block : blocks()) {
    const Instruction* last = last_user(block);
    if (!is_live_out(block) && !(last && last->is_terminator())) {
      if (!last) last = definition_->definition();
      places.push_back(last ? last->next() : block->first());
      continue;
    }
    if (!is_live_out(block) && last->is(Op::br)) continue;
    for (const Block* successor : block->successors()) {
      if (!is_live_in(successor)) places.push_back(successor->first());
    }
  }
  return places;
}

}  // namespace whittle::sil
