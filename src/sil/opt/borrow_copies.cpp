#include "sil/opt/borrow_copies.h"

#include <algorithm>

#include <boost/unordered/unordered_flat_set.hpp>

#include "sil/ir/control_flow.h"
#include "sil/opt/lifetime_extender.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

using Kind = Obstacle::Kind;
using Releases = LifetimeExtender::Releases;

/// Each start is checked against the whole range, so the size of a range is bounded.
constexpr size_t kMaxRangeSize = 256;

bool starts_range(const Instruction* instruction, bool with_loads) {
  return instruction && (instruction->is(Op::copy_value) ||
                         (with_loads && instruction->is(Op::load) && instruction->has("copy")));
}

/// The owned values that a use hands its operand on to.
std::vector<Value*> successors_of(Use use) {
  if (use.user->is(Op::move_value)) return {use.user->result()};
  return operand_use(use) == OperandUse::Move ? forwarded_values(use) : std::vector<Value*>();
}

/// Owned values that are forwarded into each other, with the copies that they all come from.
class JoinedRange {
 public:
  JoinedRange(Function& function, LifetimeExtender& extender, bool with_loads)
      : function_(function), extender_(extender), with_loads_(with_loads) {}

  Obstacle analyze(Instruction& copy) {
    add(copy.result());
    for (size_t next = 0; next < members_.size(); ++next) {
      if (members_.size() > kMaxRangeSize) return {Kind::NotUnderstood, &copy};
      if (const Obstacle obstacle = add_users(members_[next])) return obstacle;
      if (const Obstacle obstacle = add_origins(members_[next])) return obstacle;
    }
    for (Start& start : starts_) {
      if (const Obstacle obstacle = check(start)) return obstacle;
    }
    return {};
  }

  void convert() {
    for (Start& start : starts_) replace_by_borrow(start);
    for (Value* member : members_) make_guaranteed(member);
    for (Value* member : members_) {
      if (member->is_phi()) declare_enclosing_values(member);
    }
    // A destroy becomes a mere use, which holds the sources for as long as the range lived.
    for (Instruction* destroy : destroys_) {
      const bool is_covered = std::ranges::any_of(starts_, [&](const Start& start) {
        return std::ranges::count(start.users, destroy) > 0;
      });
      if (is_covered) {
        destroy->op = Op::ignored_use;
      } else {
        destroy->erase();
      }
    }
    for (const Start& start : starts_) {
      start.is_new_scope ? extender_.close_scope(start.borrowed) : extender_.repair(start.borrowed);
    }
    for (Instruction* destroy : destroys_) destroy->erase();
  }

 private:
  struct Start {
    Instruction* copy;
    std::vector<Instruction*> users;  ///< Of all that the copy is forwarded to.
    std::vector<Value*> phis;
    Value* borrowed = nullptr;  ///< What stands for the copy afterwards.
    bool is_new_scope = false;
  };

  void add(Value* value) {
    if (is_member_.insert(value).second) members_.push_back(value);
  }

  Obstacle add_users(Value* member) {
    for (const Use use : member->uses()) {
      const OperandUse kind = operand_use(use);
      if (kind == OperandUse::Destroy) destroys_.push_back(use.user);
      if (kind == OperandUse::Unknown || kind == OperandUse::Enclose) {
        return {Kind::NotUnderstood, use.user};
      }
      if (kind == OperandUse::Consume && !use.user->is(Op::move_value))
        return {Kind::Consumed, use.user};
      for (Value* successor : successors_of(use)) add(successor);
    }
    return {};
  }

  Obstacle add_origins(Value* member) {
    Instruction* definition = member->definition();
    if (starts_range(definition, with_loads_)) {
      starts_.push_back({definition});
      return {};
    }
    std::vector<Use> inputs;
    if (member->is_phi()) {
      for (const Block* from : member->block()->predecessors()) {
        inputs.push_back({from->terminator(), member->index()});
      }
    } else {
      if (!definition) definition = member->block()->predecessors().front()->terminator();
      for (uint32_t index = 0; index < definition->operands().size(); ++index) {
        if (ends_lifetime(operand_use({definition, index}))) inputs.push_back({definition, index});
      }
    }
    for (const Use input : inputs) {
      Value* origin = input.value();
      if (origin->ownership == Ownership::None) continue;
      if (!starts_range(origin->definition(), with_loads_) && !is_forwarded_result(origin)) {
        return {Kind::JoinsOwned, input.user};
      }
      add(origin);
    }
    return {};
  }

  static bool is_forwarded_result(const Value* value) {
    if (value->is_phi()) return true;
    if (value->is_argument() && value->block()->predecessors().empty()) return false;
    const Instruction* origin = value->definition()
                                    ? value->definition()
                                    : value->block()->predecessors().front()->terminator();
    return origin->is(Op::move_value) || info(origin->op).first_use == OperandUse::Forward;
  }

  Obstacle check(Start& start) {
    bool may_end_early = true;
    std::vector<Value*> reached = {start.copy->result()};
    for (size_t next = 0; next < reached.size(); ++next) {
      Value* member = reached[next];
      if (member->is_phi()) start.phis.push_back(member);
      const Dependents dependents = find_dependents(member);
      may_end_early &= !dependents.escape.user && !is_lexical(member);
      for (const Use use : dependents.uses) start.users.push_back(use.user);
      for (const Use end : dependents.ends) {
        start.users.push_back(end.user);
        for (Value* successor : successors_of(end)) {
          if (std::ranges::count(reached, successor) == 0) reached.push_back(successor);
        }
      }
    }
    if (const Obstacle obstacle = check_phis(start)) return obstacle;
    const Obstacle obstacle = check_source(start, Releases::MayMove);
    if (!obstacle || !may_end_early || !drop_destroys(start)) return obstacle;
    // Without the destroys, nothing shows in which order the parts of a source were freed.
    const bool is_silent = is_released_silently(start.copy->result());
    return check_source(start, is_silent ? Releases::MayMove : Releases::Stay);
  }

  /// A guaranteed phi must lie inside scopes that are open on all of its edges.
  Obstacle check_phis(const Start& start) const {
    if (start.phis.empty()) return {};
    Value* source = start.copy->operand();
    std::vector<Value*> scopes = {start.copy->is(Op::load) ? start.copy->result() : source};
    if (source->ownership == Ownership::Guaranteed) scopes = borrow_introducers(source);
    for (const Value* phi : start.phis) {
      const bool is_inside = std::ranges::all_of(scopes, [&](const Value* scope) {
        return !scope->is_undef() && scope->block() != phi->block() && !scope->is_reborrow &&
               function_.control_flow().dominates(scope->block(), phi->block());
      });
      if (!is_inside) return {Kind::SourceEnds, phi->block()->predecessors().front()->terminator()};
    }
    return {};
  }

  Obstacle check_source(const Start& start, Releases releases) {
    if (start.copy->is(Op::load))
      return extender_.can_borrow_memory(start.copy, start.users, releases);
    // A source inside the range is about to lose its own destroys.
    std::vector<Value*> origins = {start.copy->operand()};
    for (size_t next = 0; next < origins.size() && next < kMaxRangeSize; ++next) {
      if (is_member_.contains(origins[next])) return {Kind::JoinsOwned, start.copy};
      if (origins[next]->ownership != Ownership::Guaranteed) continue;
      for (const Value* introducer : borrow_introducers(origins[next])) {
        if (introducer->defined_by(Op::begin_borrow) || introducer->defined_by(Op::load_borrow)) {
          origins.push_back(introducer->definition()->operand());
        }
      }
    }
    return extender_.can_cover(start.copy->operand(), start.users, releases);
  }

  /// Lets the range end at its last real use, if no program could tell.
  bool drop_destroys(Start& start) {
    if (starts_.size() > 1 || !start.phis.empty()) return false;
    const auto is_destroy = [&](const Instruction* at) {
      return std::ranges::count(destroys_, at) > 0;
    };
    if (!is_released_silently(start.copy->result())) {
      Liveness liveness(function_);
      liveness.reset(start.copy->result());
      for (Instruction* user : start.users) liveness.add(user);
      const std::vector<Instruction*> whole = liveness.interior();
      liveness.reset(start.copy->result());
      for (Instruction* user : start.users) {
        if (!is_destroy(user)) liveness.add(user);
      }
      for (const Instruction* at : whole) {
        if (!liveness.is_live_before(at) && !is_destroy(at) && observes_releases(*at)) return false;
      }
    }
    std::erase_if(start.users, is_destroy);
    return true;
  }

  void replace_by_borrow(Start& start) {
    Instruction* copy = start.copy;
    Value* source = start.borrowed = copy->operand();
    if (copy->is(Op::load)) {
      start.borrowed = Builder::before(copy).value("load_borrow %0", {source});
    } else if (source->ownership == Ownership::Owned) {
      Builder builder = start.phis.empty()     ? Builder::before(copy)
                        : source->definition() ? Builder::after(source->definition())
                                               : Builder::at_start(source->block());
      start.borrowed = builder.begin_borrow(source);
    }
    start.is_new_scope = start.borrowed != source;
    copy->result()->replace_all_uses_with(start.borrowed);
    std::erase(members_, copy->result());
    copy->erase();
  }

  void make_guaranteed(Value* member) {
    member->ownership = Ownership::Guaranteed;
    Instruction* origin = member->definition();
    if (!origin) origin = member->block()->predecessors().front()->terminator();
    if (origin->forwarding) origin->forwarding = Ownership::Guaranteed;
    if (!origin->is(Op::move_value)) return;
    member->replace_all_uses_with(origin->operand());
    origin->erase();
  }

  void declare_enclosing_values(Value* phi) {
    std::vector<Value*> operands = {phi};
    for (const Start& start : starts_) {
      if (std::ranges::count(start.phis, phi) == 0) continue;
      for (Value* scope : borrow_introducers(start.borrowed)) {
        if (std::ranges::count(operands, scope) == 0) operands.push_back(scope);
      }
    }
    const std::vector<Use> uses = phi->uses();
    const std::string text =
        "borrowed %0 from (" + Builder::operand_list(operands.size() - 1, 1) + ")";
    Value* borrowed = Builder::at_start(phi->block()).value(text, operands);
    for (const Use use : uses) use.user->set_operand(use.index, borrowed);
  }

  Function& function_;
  LifetimeExtender& extender_;
  bool with_loads_;
  std::vector<Value*> members_;
  boost::unordered_flat_set<const Value*> is_member_;
  std::vector<Start> starts_;
  std::vector<Instruction*> destroys_;
};

void convert_ranges(Function& function, bool with_loads) {
  LifetimeExtender extender(function);
  for (Instruction* instruction : function.instructions()) {
    if (instruction->is_erased() || !starts_range(instruction, with_loads)) continue;
    JoinedRange range(function, extender, with_loads);
    if (!range.analyze(*instruction)) range.convert();
  }
}

}  // namespace

void borrow_copies(Function& function) { convert_ranges(function, false); }

void borrow_loads(Function& function) { convert_ranges(function, true); }

Obstacle obstacle_to_borrowing(Instruction& copy) {
  LifetimeExtender extender(copy.function());
  return JoinedRange(copy.function(), extender, true).analyze(copy);
}

}  // namespace whittle::sil
