#include "sil/opt/hoist_destroys.h"

#include <algorithm>
#include <map>
#include <set>

#include "sil/ir/hidden_types.h"
#include "sil/ir/module.h"
#include "sil/opt/release_timing.h"
#include "sil/ownership/dependents.h"
#include "sil/ownership/memory.h"
#include "sil/ownership/operand_use.h"
#include "sil/text/builder.h"

namespace whittle::sil {
namespace {

/// Bounds the search for the copies that one destroy folds into.
constexpr size_t kMaxCopiesFolded = 64;

using Fields = std::vector<std::string_view>;

/// Whether taking `parts` out of a value of this type leaves nothing to destroy.
bool takes_all(Type root, const std::vector<AccessPath>& parts, TypeTable& types) {
  std::vector<std::pair<Fields, Type>> pending = {{{}, root}};
  std::set<std::string> indices;
  while (!pending.empty()) {
    const auto [fields, type] = std::move(pending.back());
    pending.pop_back();
    if (type.is_trivial() || std::ranges::count(parts, fields, &AccessPath::fields) > 0) continue;
    const auto is_inside = [&prefix = fields](const AccessPath& part) {
      return std::ranges::mismatch(prefix, part.fields).in1 == prefix.end();
    };
    if (std::ranges::none_of(parts, is_inside)) return false;

    const Declaration* declared = types.declaration(type.name());
    const bool is_struct =
        declared && declared->kind == Declaration::Kind::Struct && !declared->is_noncopyable;
    if (!is_struct && type.kind() != TypeKind::Tuple) return false;
    const std::vector<Type> field_types = types.field_types(type);
    if (field_types.empty() || (is_struct && field_types.size() != declared->fields.size()))
      return false;
    for (size_t index = 0; index < field_types.size(); ++index) {
      pending.emplace_back(fields, field_types[index]);
      pending.back().first.emplace_back(is_struct ? declared->fields[index].name
                                                  : *indices.insert(std::to_string(index)).first);
    }
  }
  return true;
}

/// The accesses through which `address` is reached.
std::vector<Instruction*> enclosing_accesses(Value* address, const Value* base) {
  std::vector<Instruction*> accesses;
  for (; address != base; address = address->definition()->operand()) {
    if (address->defined_by(Op::begin_access)) accesses.push_back(address->definition());
  }
  return accesses;
}

class Hoister {
 public:
  explicit Hoister(Function& function) : function_(function) {}

  void run() {
    for (Value* value : function_.values()) {
      const bool is_owned_memory =
          value->defined_by(Op::alloc_stack) || convention_of(value) == Convention::In;
      if (is_owned_memory && !mentions_hidden_type(value->type, function_) && is_unaliased(value))
        hoist_destroys_of(value);
    }
  }

 private:
  void hoist_destroys_of(Value* storage) {
    storage_ = storage;
    users_ = {storage->definition()};
    pending_.clear();
    for (const Use use : find_dependents(storage).uses) {
      users_.insert(use.user);
      if (use.user->is(Op::destroy_addr) && use.value() == storage) pending_.push_back(use.user);
    }
    while (!pending_.empty()) {
      Instruction* destroy = pending_.back();
      pending_.pop_back();
      if (destroy->is_erased()) continue;
      if (fold_before(destroy)) {
        destroy->erase();
      } else if (hoist_in_block(*destroy)) {
        hoist_into_predecessors(*destroy);
      }
    }
  }

  /// Whether only this function's instructions can reach the memory.
  bool is_unaliased(Value* base) {
    const auto [entry, is_new] = is_unaliased_.try_emplace(base);
    if (is_new) entry->second = is_private_memory(base) && !find_dependents(base).escape.user;
    return entry->second;
  }

  bool is_barrier(const Instruction& instruction) {
    if (is_released_silently(storage_)) return false;
    if (observes_releases(instruction)) return true;
    const auto is_shared = [&](Value* address) { return !is_unaliased(AccessPath(address).base); };
    switch (instruction.op) {
      case Op::alloc_stack: return false;
      case Op::store: return is_shared(instruction.destination());
      case Op::copy_addr:
        return is_shared(instruction.source()) || is_shared(instruction.destination());
      case Op::load:
      case Op::load_borrow:
      case Op::init_enum_data_addr:
      case Op::inject_enum_addr: return is_shared(instruction.operand());
      default:
        return effect_of(instruction) >= Effect::Write || effect_of(instruction) == Effect::Read;
    }
  }

  static bool only_names_memory(const Instruction& user) {
    const Instruction* access =
        user.is(Op::end_access) ? user.operand()->defined_by(Op::begin_access) : &user;
    return is_field_address(user) ||
           (access && access->is(Op::begin_access) && access->has("static"));
  }

  bool reads_one_part(const Instruction& user) const {
    if (!(user.is(Op::load) || user.is(Op::copy_addr)) || user.has("take")) return false;
    if (user.is(Op::copy_addr) && AccessPath(user.destination()).base == storage_) return false;
    const Value* address = user.operand();
    while (address != storage_) {
      if (!address->definition() || !only_names_memory(*address->definition())) return false;
      address = address->definition()->operand();
    }
    return true;
  }

  /// The copies before `position` that could take all of the storage, or none.
  std::vector<Instruction*> find_last_copies(const Instruction* position) {
    std::vector<Instruction*> copies;
    std::vector<AccessPath> taken;
    std::vector<AccessPath> read_later;
    for (Instruction* at = position->previous(); at && read_later.size() < kMaxCopiesFolded;
         at = at->previous()) {
      if (users_.contains(at) && !only_names_memory(*at)) {
        if (!reads_one_part(*at)) break;
        const AccessPath part(at->operand());
        const auto overlaps = [&](const AccessPath& other) {
          return !part.is_disjoint_from(other);
        };
        if (!at->has("trivial") && !at->operand()->type.object().is_trivial()) {
          if (std::ranges::any_of(read_later, overlaps)) break;
          copies.push_back(at);
          taken.push_back(part);
          if (takes_all(storage_->type.object(), taken, function_.module().types)) return copies;
        }
        read_later.push_back(part);
      }
      if (is_barrier(*at)) break;
    }
    return {};
  }

  bool fold_before(const Instruction* position) {
    const std::vector<Instruction*> copies = find_last_copies(position);
    for (Instruction* copy : copies) {
      copy->remove_attribute("copy");
      copy->add_attribute("take");
      for (Instruction* access : enclosing_accesses(copy->operand(), storage_)) {
        std::ranges::replace(access->attributes, std::string_view("read"),
                             std::string_view("modify"));
      }
    }
    return !copies.empty();
  }

  /// Returns whether the destroy is now the first instruction of its block.
  bool hoist_in_block(Instruction& destroy) {
    Instruction* position = &destroy;
    for (Instruction* at = destroy.previous(); at; at = at->previous()) {
      if (users_.contains(at) || at->is(Op::borrowed) || is_barrier(*at)) break;
      position = at;
    }
    destroy.move_before(position);
    return !destroy.previous();
  }

  void destroy_before(Instruction* position) {
    Instruction* destroy = Builder::before(position).emit("destroy_addr %0", {storage_});
    users_.insert(destroy);
    pending_.push_back(destroy);
  }

  /// Joins the destroys that open all arms of a branch. Splits one at a join, if a part then folds.
  void hoist_into_predecessors(Instruction& destroy) {
    const Block* block = destroy.block();
    if (const Block* fork = block->single_predecessor()) {
      Instruction* branch = fork->terminator();
      const auto opens_with_destroy = [&](const Block* arm) {
        return arm->single_predecessor() && arm->first()->is(Op::destroy_addr) &&
               arm->first()->operand() == storage_;
      };
      if (users_.contains(branch) || is_barrier(*branch) || branch->is(Op::switch_enum_addr) ||
          effect_of(*branch) == Effect::Any ||
          !std::ranges::all_of(fork->successors(), opens_with_destroy)) {
        return;
      }
      for (const Block* arm : fork->successors()) arm->first()->erase();
      destroy_before(branch);
      return;
    }
    const auto is_plain = [&](const Block* from) {
      return from->terminator()->is(Op::br) && !users_.contains(from->terminator());
    };
    const auto folds = [&](const Block* from) {
      return !find_last_copies(from->terminator()).empty();
    };
    if (!std::ranges::all_of(block->predecessors(), is_plain) ||
        std::ranges::none_of(block->predecessors(), folds))
      return;
    for (const Block* from : block->predecessors()) destroy_before(from->terminator());
    destroy.erase();
  }

  Function& function_;
  std::map<const Value*, bool> is_unaliased_;
  Value* storage_ = nullptr;
  std::set<const Instruction*> users_;
  std::vector<Instruction*> pending_;
};

}  // namespace

void hoist_destroys(Function& function) { Hoister(function).run(); }

}  // namespace whittle::sil
