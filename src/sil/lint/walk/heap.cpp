#include "sil/lint/walk/heap.h"

#include <algorithm>
#include <string>

namespace whittle::sil::lint {
namespace {

Term* find_part(const std::vector<Part>& parts, const Key& key) {
  const auto found = std::ranges::find(parts, key, &Part::key);
  return found == parts.end() ? nullptr : found->term;
}

void set_part(std::vector<Part>& parts, const Key& key, Term* term) {
  const auto found = std::ranges::find(parts, key, &Part::key);
  if (found == parts.end()) {
    parts.push_back({key, term});
  } else {
    found->term = term;
  }
}

}  // namespace

Key Key::position(size_t position) {
  thread_local std::deque<std::string> digits;
  while (digits.size() <= position) digits.push_back(std::to_string(digits.size()));
  return field(digits[position]);
}

Term* Term::cell(const Key& key) const { return find_part(cells, key); }

Term* Heap::make(Term::Kind kind) {
  Term& term = terms_.emplace_back();
  term.kind = kind;
  term.lineage.made_at = term.seen_at = now;
  return &term;
}

Term* Heap::given() {
  Term* term = unknown();
  term->lineage.made_at = 0;
  return term;
}

Term* Heap::uncounted() {
  Term* term = unknown();
  term->is_counted = false;
  return term;
}

Term* Heap::aggregate(std::vector<Part> parts, std::string_view tag) {
  // A value that is taken apart and put together again keeps its identity.
  Term* whole = parts.empty() ? nullptr : parts.front().term->whole;
  const auto is_in_place = [&](const Part& part) {
    return find_part(whole->parts, part.key) == part.term;
  };
  if (whole && tag.empty() && std::ranges::all_of(parts, is_in_place)) return whole;

  Term* term = make(Term::Kind::Aggregate);
  term->parts = std::move(parts);
  term->tag = tag;
  return term;
}

Term* Heap::inside(const Term* container, const Key& key) {
  Term* term = unknown();
  const Term* counter = key.index && key.index->base ? key.index->base : key.index;
  term->is_count = key.name == kArrayCountField || key.name == kHashedCountField;
  term->lineage.made_at = container->lineage.made_at;
  term->lineage.is_met_once = container->lineage.is_met_once || (counter && counter->is_moving);
  return term;
}

Term* Heap::part(Term* whole, const Key& key) {
  if (Term* found = find_part(whole->parts, key)) return found;
  if (whole->kind == Term::Kind::Aggregate && whole->base) return part(whole->base, key);
  Term* term = inside(whole, key);
  term->lineage.size = whole->lineage.size;
  if (whole->kind == Term::Kind::Unknown) {
    term->whole = whole;
    term->owners = whole->owners;
    term->is_counted = whole->is_counted;
    term->retained_at = whole->retained_at;
  } else {
    // After a cast of bits, or under a field's name that is not known, it may be any other part.
    term->is_counted = false;
  }
  whole->parts.push_back({key, term});
  return term;
}

Term* Heap::with_part(Term* whole, const Key& key, Term* term) {
  Term* changed = make(Term::Kind::Aggregate);
  changed->tag = whole->tag;
  if (whole->kind == Term::Kind::Aggregate) {
    changed->base = whole->base;
    changed->parts = whole->parts;
  } else if (whole->kind == Term::Kind::Unknown) {
    changed->base = whole;
  }
  set_part(changed->parts, key, term);
  return changed;
}

Term* Heap::object_of(Term* reference) {
  while (reference->parts.size() == 1 &&
         (reference->kind == Term::Kind::Aggregate || reference->tag == "some")) {
    reference = reference->parts.front().term;
  }
  return reference;
}

void Heap::count(Term* term, int32_t change) {
  if (term->kind == Term::Kind::Integer || term->kind == Term::Kind::Address) return;
  // The dying object's cells may lead back here, so the parts are read by index.
  for (size_t index = 0; index < term->parts.size(); ++index)
    count(term->parts[index].term, change);
  if (term->kind == Term::Kind::Aggregate) {
    if (!term->base) return;
    term->base->owners += change;
    for (size_t index = 0; index < term->base->parts.size(); ++index) {
      const Part rest = term->base->parts[index];
      if (!find_part(term->parts, rest.key)) count(rest.term, change);
    }
    return;
  }
  term->owners += change;
  if (change > 0) {
    term->retained_at = here;
  } else if (term->is_dead() && !term->borrows_cells) {
    forget_cells(term, [](const Key&) { return true; });
  }
}

Term* Heap::address(Term* object, const Key& cell) {
  // The first element's address is only the base of the others'.
  if (is_sweeping && cell.index && (cell.index->offset != 0 || cell.index->is_moving))
    object->swept_at = now;
  Term* term = make(Term::Kind::Address);
  term->base = object;
  term->path = {cell};
  return term;
}

Term* Heap::project(Term* address, const Key& key) {
  Term* term = make(Term::Kind::Address);
  term->base = address->base;
  term->path.reserve(address->path.size() + 1);
  term->path = address->path;
  term->path.push_back(key);
  return term;
}

Term* Heap::slot(Term* content) {
  Term* variable = address(unknown(), Key::field({}));
  if (content) store(variable, content);
  return variable;
}

Term* Heap::content(Term* object, const Key& cell) {
  if (Term* known = object->cell(cell)) return known;
  Term* term = inside(object, cell);
  object->cells.push_back({cell, term});
  Term* original = object->copied_from;
  if (cell.index && original && !original->is_dead() && !original->cell(cell)) {
    original->cells.push_back({cell, term});
    retain(term);
  }
  return term;
}

Term* Heap::load(const Term* address) {
  Term* term = content(address->base, address->path.front());
  for (const Key& key : std::span(address->path).subspan(1)) term = part(term, key);
  return term;
}

Term* Heap::replace_along(Term* term, std::span<const Key> path, Term* leaf) {
  if (path.size() > 1) leaf = replace_along(part(term, path.front()), path.subspan(1), leaf);
  return with_part(term, path.front(), leaf);
}

void Heap::store(const Term* address, Term* term) {
  Term* object = address->base;
  // Only a wrong guess about its capacity leads to such a store.
  if (object->is_static) return;
  const Key& cell = address->path.front();
  if (address->path.size() > 1)
    term = replace_along(content(object, cell), std::span(address->path).subspan(1), term);
  set_part(object->cells, cell, term);
}

void Heap::assign(const Term* address, Term* term) {
  Term* old = load(address);
  store(address, term);
  release(old);
}

Term* Heap::copy_buffer(Term* original) {
  Term* copy = unknown();
  if (original->is_counted) {
    copy->lineage = original->lineage;
    copy->lineage.copied_at = now;
    copy->copied_from = original;
  } else {
    copy->lineage.size = original->lineage.size;
    copy->lineage.first_size = original->lineage.first_size;
  }
  copy->cells = original->cells;
  for (const Part& cell : copy->cells) retain(cell.term);
  release(original);
  return copy;
}

}  // namespace whittle::sil::lint
