#include "sil/lint/walk/owners.h"

#include <algorithm>

#include "sil/ir/scan.h"

namespace whittle::sil::lint {
namespace {

/// Looks through parts and cells for one buffer.
class BufferSearch {
 public:
  BufferSearch(const Term* buffer, const Term* mutated_address)
      : buffer_(buffer), mutated_address_(mutated_address) {}

  /// Each has only the fields that tell the way.
  std::vector<Holder> found;

  /// `term` lies at `within` in the memory of `object`, which is null for a value.
  void search(const Term* term, const Term* object, const std::vector<Key>& within) {
    constexpr size_t kLongestPath = 10;
    if (term == buffer_) {
      const bool is_mutated =
          mutated_address_ && object == mutated_address_->base && within == mutated_address_->path;
      found.push_back({.path = path_, .is_mutated = is_mutated, .is_in_memory = object != nullptr});
      return;
    }
    if (path_.size() == kLongestPath || std::ranges::count(visited_, term) > 0) return;
    if (!term->cells.empty()) visited_.push_back(term);
    const auto step = [&](const Part& part, const Term* memory, std::vector<Key> keys) {
      keys.push_back(part.key);
      path_.push_back(part.key);
      search(part.term, memory, keys);
      path_.pop_back();
    };
    for (const Part& part : term->parts) step(part, object, within);
    if (term->kind == Term::Kind::Aggregate && term->base) {
      for (const Part& part : term->base->parts) {
        if (std::ranges::count(term->parts, part.key, &Part::key) == 0) step(part, object, within);
      }
    }
    if (term->borrows_cells) return;
    for (const Part& cell : term->cells) step(cell, term, {});
  }

 private:
  const Term* buffer_;
  const Term* mutated_address_;
  std::vector<Key> path_;
  std::vector<const Term*> visited_;
};

}  // namespace

bool Holder::is_parameter() const {
  return declaration && declaration->syntax.find("argno") != npos;
}

bool holds(const Term* value, const Term* buffer) {
  BufferSearch search(buffer, nullptr);
  search.search(value, nullptr, {});
  return !search.found.empty();
}

void Variables::declare(const Instruction& instruction, const Value* value, Term* term,
                        uint32_t now) {
  if (instruction.syntax.find("name \"") == npos) return;
  std::erase_if(variables_, [&](const Variable& variable) {
    return variable.holder.declaration == &instruction;
  });
  variables_.push_back({{instruction.quoted(), &instruction, now}, value, term});
}

void Variables::declare_global(std::string_view name, Term* address) {
  consume(name, "static ");
  if (!name.empty()) variables_.insert(variables_.begin(), {{name}, nullptr, address});
}

void Variables::end(const Value* value) {
  std::erase_if(variables_, [&](const Variable& variable) { return variable.value == value; });
}

void Variables::end_all_of(const Function& function) {
  std::erase_if(variables_, [&](const Variable& variable) {
    return variable.holder.declaration && &variable.holder.declaration->function() == &function;
  });
}

std::vector<Holder> Variables::holders_of(Heap& heap, const Term* buffer,
                                          const Term* mutated_address) const {
  std::vector<Holder> holders;
  for (const auto& [declared, value, term] : variables_) {
    BufferSearch search(buffer, mutated_address);
    if (term->kind != Term::Kind::Address) {
      search.search(term, nullptr, {});
    } else if (declared.declaration && declared.declaration->syntax.find(", let,") != npos) {
      // A generic constant is in memory only because its size is not known.
      search.search(heap.load(term), nullptr, {});
    } else {
      search.search(heap.load(term), term->base, term->path);
    }
    for (Holder& way : search.found) {
      holders.push_back({declared.variable, declared.declaration, declared.declared_at,
                         std::move(way.path), way.is_mutated, way.is_in_memory});
    }
  }
  return holders;
}

}  // namespace whittle::sil::lint
