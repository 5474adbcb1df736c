#include "sil/lint/walk/library.h"

#include <algorithm>
#include <array>

#include "sil/ir/scan.h"
#include "sil/lint/walk/names.h"
#include "sil/lint/walk/walk.h"

namespace whittle::sil::lint {
namespace {

using Layout = Container::Layout;

/// The container that an argument is, if any. A call spells no operand's type, so a generic
/// parameter is looked up in the substitutions.
const Container* container_of(const Instruction& call, size_t argument) {
  Type type = call.parameter_of(argument + 1).type;
  const std::vector<std::string_view>& names = call.callee_type().generic_names;
  if (const auto name = std::ranges::find(names, type.text()); name != names.end()) {
    const std::vector<Type> substitutions = call.substitutions();
    if (substitutions.size() == names.size()) type = substitutions[name - names.begin()];
  }
  return container_named(type.name());
}

/// The argument that is a container passed `inout`, if any.
std::optional<size_t> mutated_container(const Instruction& call) {
  for (size_t index = call.arguments().size(); index-- > 0;) {
    if (call.parameter_of(index + 1).convention == Convention::Inout && container_of(call, index)) {
      return index;
    }
  }
  return {};
}

/// The code that makes a buffer unique, or larger, after the test.
bool replaces_buffer(const LibraryName& name) {
  return name.is_any(
             {"_createNewBuffer", "_copyOrMoveAndResize", "copyAndResize", "ensureUnique"}) ||
         (name.type.starts_with("_Native") && name.is_any({"copy", "resize"}));
}

bool is_partly_shared(const Term* value) {
  return value->is_shared() || std::ranges::any_of(value->parts, is_partly_shared, &Part::term);
}

constexpr Key kSome = Key::of_case("some");

/// The models, for one call. Each returns whether it fits.
class Models {
 public:
  Models(Walk& walk, const LibraryCall& call)
      : walk_(walk),
        heap_(walk.heap()),
        numbers_(walk.numbers()),
        call_(call),
        name_(call.name),
        type_(call.instruction.callee_type()),
        first_(type_.arguments.size() - type_.parameters.size()),
        self_(type_.arguments.size() - 1),
        is_settled_(type_.arguments.size()) {}

  std::optional<Outcome> run() {
    if (type_.parameters.empty()) return {};
    // Whether a slice can grow in place depends on pointers that a walk does not follow.
    const bool is_of_slice = name_.type == "ArraySlice" && mutated_container(call_.instruction);
    const bool fits =
        storage() ||
        ((!call_.has_specialized_body || is_of_slice || name_.method == "subtracting") &&
         (construction() || dictionary_access() || array_access() || measurement() || view() ||
          iteration() || mutation_of_copy() || mutation()));
    if (!fits) return {};
    for (size_t index = 0; index < type_.arguments.size(); ++index) {
      if (is_settled_[index]) continue;
      if (convention(index) == Convention::Out)
        heap_.store(call_.arguments[index], heap_.unknown());
      if (is_owned(index)) heap_.release(value(index));
    }
    return outcome_;
  }

 private:
  Convention convention(size_t index) const { return type_.arguments[index].convention; }
  bool is_owned(size_t index) const { return is_consuming(convention(index)); }
  const Container* container(size_t index) const { return container_of(call_.instruction, index); }
  Term* value(size_t index) {
    Term* argument = call_.arguments[index];
    return is_indirect(convention(index)) ? heap_.load(argument) : argument;
  }
  /// The argument with an owner of its own: the caller's, if it hands that over.
  Term* own(size_t index) {
    is_settled_[index] = true;
    return is_owned(index) ? value(index) : retained(value(index));
  }
  Term* retained(Term* term) {
    heap_.retain(term);
    return term;
  }
  bool give(Term* result) {
    if (first_ > 0 && !type_.results.empty() && is_indirect(type_.results[0].convention)) {
      heap_.store(call_.arguments[0], result);
      is_settled_[0] = true;
    } else {
      outcome_.value = result;
    }
    return true;
  }
  Term* pair(Term* first, Term* second) {
    return heap_.aggregate({{Key::position(0), first}, {Key::position(1), second}});
  }
  Term* buffer_in(const Container& kind, Term* content) {
    return heap_.load(buffer_address(heap_, kind, heap_.slot(content)));
  }
  Term* unique_buffer(size_t index) {
    const Container& kind = *container(index);
    return walk_.make_unique(buffer_address(heap_, kind, call_.arguments[index]), &kind,
                             call_.name);
  }
  Term* new_buffer(Layout layout, Term* count) {
    Term* buffer = heap_.unknown();
    heap_.store(count_address(heap_, layout, buffer), count);
    return buffer;
  }

  /// The insides of arrays and hash tables, which are modelled even where they have a body.
  bool storage() {
    if (name_.method == "_consumeAndCreateNew") {
      if (!is_owned(self_)) return give(own(self_));
      return give(walk_.make_unique(heap_.slot(own(self_)), container_named("Array"), {}));
    }
    if (replaces_buffer(name_) && mutated_container(call_.instruction) == self_)
      return unique_buffer(self_);
    if (name_.method == "allocate" &&
        (name_.type == "_DictionaryStorage" || name_.type == "_SetStorage"))
      return give(new_buffer(Layout::Hashed, numbers_.constant(0)));
    if (first_ == self_) return false;

    // A key is its own bucket, so that it is found again.
    Term* table = value(self_);
    if (name_.type == "__RawDictionaryStorage" && name_.method == "find") {
      Term* bucket = numbers_.identity(value(first_));
      const Term* count = count_of(table);
      if (!table->cell(Key::element(bucket, kDictionaryValues)) && has_shared_value(table) &&
          is_overwriting())
        forget_aliases(table, bucket);
      Term* is_found = heap_.unknown();
      // On a late trip, each of a few keys has been added.
      if (walk_.navigator().trip() && bucket->is_constant()) is_found = numbers_.constant(true);
      if (count == numbers_.constant(0)) is_found = numbers_.constant(false);
      if (table->cell(Key::element(bucket, kDictionaryValues))) is_found = numbers_.constant(true);
      return give(pair(bucket, is_found));
    }
    if (name_.type == "_NativeDictionary" && name_.method == "_delete") {
      std::erase_if(table->cells,
                    [&](const Part& cell) { return cell.key.index == value(first_); });
      const Term* count = count_address(heap_, Layout::Hashed, table);
      heap_.store(count, numbers_.add(heap_.load(count), numbers_.constant(-1)));
      return true;
    }
    return false;
  }

  static bool has_shared_value(const Term* table) {
    return std::ranges::any_of(table->cells, [](const Part& cell) {
      return cell.key.index && is_partly_shared(cell.term);
    });
  }

  /// Whether the lookup is that of `removeValue`, `updateValue` or the subscript's setter.
  bool is_overwriting() const {
    return std::ranges::any_of(walk_.places().stack_of(heap_.here), [](const Place& place) {
      return place.function.starts_with("$sSD8_VariantV") && place.function.find("Value") != npos;
    });
  }

  /// A key that was computed twice gives two terms, so overwriting one may drop any other's value.
  void forget_aliases(Term* table, const Term* bucket) {
    heap_.forget_cells(table, [&](const Key& key) {
      return key.index && key.index != bucket &&
             !(key.index->is_constant() && bucket->is_constant()) &&
             is_partly_shared(table->cell(key));
    });
  }

  bool construction() {
    const auto with_elements = [&](Term* buffer) {
      return give(pair(buffer, heap_.address(buffer, Key::element(numbers_.constant(0)))));
    };
    if (name_.is_any({"_allocateUninitializedArray", "_allocateUninitialized"}))
      return with_elements(new_buffer(Layout::Array, value(first_)));
    if (name_.method == "_finalizeUninitializedArray") return give(own(first_));
    if (name_.method == "_adoptStorage" && first_ < self_) {
      heap_.store(count_address(heap_, Layout::Array, value(first_)), value(first_ + 1));
      return with_elements(own(first_));
    }

    const Container* made = container_named(name_.type);
    if (!made || name_.method != "init") return false;
    Size size = Size::Small;
    if (call_.name.ends_with("count:)") && first_ < self_) {
      size = size_of_count(value(self_ - 1));
    } else if (call_.name.ends_with("(minimumCapacity:)") && made->layout == Layout::Hashed) {
      return give(new_buffer(Layout::Hashed, numbers_.constant(0)));
    } else if (!call_.name.ends_with("()") && call_.name.find("Literal:") == npos) {
      return false;
    }
    Term* result = heap_.slot();
    heap_.load(buffer_address(heap_, *made, result))->lineage.size = size;
    return give(heap_.load(result));
  }

  /// The cell of a key holds an Optional, which `modify` can yield.
  Term* entry(Term* table, size_t key) {
    Term* address =
        heap_.address(table, Key::element(numbers_.identity(value(key)), kDictionaryValues));
    if (Term* content = heap_.load(address); content->tag.empty()) content->tag = kSome.name;
    return address;
  }

  bool dictionary_access() {
    if (name_.type != "Dictionary" || first_ == self_ || !container(self_)) return false;
    const bool has_default = type_.arguments[self_ - 1].type.function();
    const size_t key = self_ - (has_default ? 2 : 1);
    if (key < first_ || !is_indirect(convention(key))) return false;
    const auto place = [&](Term* table) {
      return has_default ? heap_.project(entry(table, key), kSome) : entry(table, key);
    };
    if (name_.method == "subscript.getter") return give(retained(heap_.load(place(value(self_)))));
    if (!name_.is_any({"subscript.setter", "subscript.modify", "updateValue", "removeValue"}))
      return false;

    Term* table = unique_buffer(self_);
    if (!numbers_.identity(value(key))->is_constant() && name_.method != "removeValue")
      grow(table, Size::Small);
    Term* address = place(table);
    if (name_.method == "subscript.modify") {
      outcome_.yields = {address};
    } else if (name_.method == "subscript.setter") {
      forget_aliases(table, address->path.front().index);
      heap_.assign(address, own(first_));
    } else {
      give(heap_.load(address));
      const bool removes = name_.method == "removeValue";
      heap_.store(address,
                  removes ? heap_.unknown() : heap_.aggregate({{kSome, own(first_)}}, kSome.name));
    }
    return true;
  }

  bool array_access() {
    const Container* array = container_named(name_.type);
    if (!array || !container(self_) || first_ == self_ ||
        (array->layout != Layout::Array && array->layout != Layout::ArraySlice)) {
      return false;
    }
    const size_t index = name_.method == "subscript.setter" ? first_ + 1 : first_;
    if (type_.arguments[index].type.text() != "Int") return false;
    const auto element = [&](Term* buffer) {
      return heap_.address(buffer, Key::element(value(index)));
    };
    if (name_.is_any({"subscript.getter", "_getElement"}))
      return give(retained(heap_.load(element(buffer_in(*array, value(self_))))));
    if (name_.method == "subscript.read") {
      outcome_.yields = {element(buffer_in(*array, value(self_)))};
    } else if (name_.method == "subscript.modify") {
      outcome_.yields = {element(unique_buffer(self_))};
    } else if (name_.method == "subscript.setter") {
      heap_.assign(element(unique_buffer(self_)), own(first_));
    } else {
      return false;
    }
    return true;
  }

  /// The length of a buffer whose count is not known.
  Term* length_of(const Term* buffer) {
    if (size_of(buffer) == Size::Large) return numbers_.moving();
    Term* length = heap_.uncounted();
    length->is_count = true;
    return length;
  }

  bool measurement() {
    const Container* kind = container(self_);
    if (!kind || !name_.is_any({"count.getter", "endIndex.getter", "first.getter", "last.getter"}))
      return false;
    Term* buffer = buffer_in(*kind, value(self_));
    if (kind->layout != Layout::Array)
      return name_.method == "count.getter" && give(length_of(buffer));
    if (!count_of(buffer))
      heap_.store(count_address(heap_, kind->layout, buffer), length_of(buffer));
    Term* count = count_of(buffer);
    if (name_.is_any({"count.getter", "endIndex.getter"})) return give(count);
    Term* index = name_.method == "first.getter" ? numbers_.constant(0)
                                                 : numbers_.add(count, numbers_.constant(-1));
    return give(heap_.aggregate(
        {{kSome, retained(heap_.load(heap_.address(buffer, Key::element(index))))}}, kSome.name));
  }

  /// Slices, iterators and other views, which share the buffer.
  bool view() {
    const Container* base = container(self_);
    const auto wrap = [&](std::string_view field) {
      return give(heap_.aggregate({{Key::field(field), own(self_)}}));
    };
    if (name_.method == "next") return name_.type.ends_with("Iterator");
    if (name_.method == "makeIterator" &&
        (name_.type == "EnumeratedSequence" || name_.type == "ReversedCollection"))
      return wrap("_elements");
    if (!base || convention(self_) == Convention::Inout) return false;
    if (name_.is_any({"utf8.getter", "unicodeScalars.getter"}) ||
        call_.name == "String.description.getter")
      return give(own(self_));
    if (name_.method == "makeIterator") return base->layout == Layout::Array && wrap("_elements");
    if (name_.is_any({"enumerated", "lazy.getter"})) return wrap("_base");
    // A Sequence makes an array for these, and only a Collection a slice.
    if (name_.type == "Sequence" || base->layout == Layout::Hashed) return false;
    if (name_.method == "reversed") return wrap("_base");

    const Type bounds = type_.arguments[first_].type;
    const bool has_bounds = bounds.name() == "Range" || bounds.text() == "τ_1_0";
    if (!name_.is_any({"prefix", "suffix", "dropFirst", "dropLast"}) &&
        !(name_.method == "subscript.getter" && has_bounds)) {
      return false;
    }
    if (base->layout == Layout::Array) return wrap("owner");
    return base->layout == Layout::String ? wrap("_base") : give(own(self_));
  }

  bool iteration() {
    if (!is_iteration(call_.instruction, call_.name)) return false;
    const size_t closure = self_ - 1;
    const FunctionType& closure_type = *type_.arguments[closure].type.function();
    Term* state = name_.method == "reduce" && first_ < closure ? heap_.slot(own(first_)) : nullptr;
    const bool is_in_place = call_.name.find("(into:") != npos;
    walk_.iterate([&] {
      Term* result = walk_.call_closure(value(closure), closure_type, state);
      if (state && !is_in_place) heap_.assign(state, result ? result : heap_.unknown());
    });
    return !state || give(heap_.load(state));
  }

  /// A buffer that grows on two trips of a long loop is large.
  void grow(Term* buffer, Size added) {
    const bool grew_before = walk_.navigator().is_in_earlier_trip(buffer->lineage.grown_at);
    buffer->lineage.size = grew_before ? Size::Large : std::max(size_of(buffer), added);
    buffer->lineage.grown_at = heap_.now;
    forget_count(buffer);
  }

  /// How much the arguments other than `mutated` may add.
  Size size_added_to(size_t mutated) {
    std::optional<Size> size;
    for (size_t index = first_; index <= self_; ++index) {
      if (index != mutated && container(index))
        size = size_of(buffer_in(*container(index), value(index)));
    }
    const bool adds_one = call_.name.ends_with("(_:)") || call_.name.ends_with("(_:at:)");
    const bool is_element = adds_one && !container(mutated)->is_text() && !name_.mutates_a_copy();
    if (is_element || name_.method == "_appendElementAssumeUniqueAndCapacity") return Size::Small;
    return size.value_or(adds_one ? Size::Small : Size::Unknown);
  }

  bool mutation_of_copy() {
    const size_t left = name_.method == "+" ? first_ : self_;
    // One `+` puts any sequence before a collection, in a new buffer.
    if (!name_.mutates_a_copy() || !container(left) || type_.arguments[left].type.text() == "τ_1_0")
      return false;
    // `subtracting` builds a new table even from a set that it has to itself.
    const bool subtracts = name_.method == "subtracting";
    Term* result = heap_.slot(subtracts ? retained(value(left)) : own(left));
    const Container& kind = *container(left);
    Term* buffer = walk_.make_unique(buffer_address(heap_, kind, result), &kind, call_.name);
    subtracts ? shrink(buffer) : grow(buffer, size_added_to(left));
    return give(heap_.load(result));
  }

  /// Appending to the empty literal shares the other string's buffer.
  bool adopts_other_string(size_t mutated) {
    constexpr auto kEmptyLiteral = static_cast<int64_t>(uint64_t{0xE} << 60);
    if (call_.name != "String.append(_:)" || !container(first_) ||
        buffer_in(*container(mutated), value(mutated)) != numbers_.constant(kEmptyLiteral)) {
      return false;
    }
    heap_.store(call_.arguments[mutated], own(first_));
    return true;
  }

  /// Any other function that takes a container `inout`.
  bool mutation() {
    const std::optional<size_t> mutated = mutated_container(call_.instruction);
    if (!mutated) return false;
    const Container& kind = *container(*mutated);
    const bool only_moves_bounds =
        (kind.is_slice() || kind.name == "Data") &&
        name_.is_any({"removeFirst", "removeLast", "popFirst", "popLast"});
    if (only_moves_bounds || name_.is_any({"withUTF8", "makeContiguousUTF8", "_endMutation"}))
      return true;
    if (call_.name.ends_with("removeAll(keepingCapacity:)") || name_.is_any({"swap", "exchange"}))
      return false;
    if (adopts_other_string(*mutated)) return true;

    Term* address = call_.arguments[*mutated];
    Term* buffer = unique_buffer(*mutated);
    const bool removes = name_.starts_with_any({"remove", "pop", "subtract", "formIntersection"}) ||
                         replaces_with_nothing();
    if (removes) {
      shrink(buffer);
    } else if (name_.starts_with_any({"append", "_append", "insert", "+=", "formUnion", "merge",
                                      "update", "write", "_print", "replaceSubrange"})) {
      add_elements(buffer, *mutated);
    } else if (!name_.starts_with_any({"_make", "_reserve", "reserve", "_copyTo"})) {
      // It may have dropped or moved any element.
      heap_.forget_cells(buffer, [](const Key& key) { return key.index; });
    }
    if (kind.layout == Layout::String)
      heap_.store(heap_.project(address, Key::field("_countAndFlagsBits")), length_of(buffer));
    return true;
  }

  /// swiftc turns `removeFirst(k)` and `removeSubrange` into this.
  bool replaces_with_nothing() const {
    return name_.method == "replaceSubrange" &&
           (call_.instruction.syntax.find("EmptyCollection") != npos ||
            symbol_names(call_.instruction.callee()->definition()->symbol(), "EmptyCollection"));
  }

  void shrink(Term* buffer) {
    // A large buffer that loses its first elements keeps those that were appended.
    const bool keeps_last =
        size_of(buffer) == Size::Large && name_.is_any({"removeFirst", "replaceSubrange"});
    heap_.forget_cells(buffer, [&](const Key& key) {
      return key.index && (!keeps_last || key.index->is_constant());
    });
    buffer->lineage.size = size_of(buffer);
    buffer->lineage.shrunk_at = heap_.now;
    forget_count(buffer);
  }

  void add_elements(Term* buffer, size_t mutated) {
    Term* count = count_of(buffer);
    grow(buffer, size_added_to(mutated));
    if (first_ != mutated && container(first_))
      buffer->lineage.doubles = buffer_in(*container(first_), value(first_)) == buffer->copied_from;
    const bool appends_one = name_.method == "_appendElementAssumeUniqueAndCapacity";
    if (appends_one && count && container(mutated)->layout == Layout::Array) {
      const bool has_become_large =
          buffer->lineage.size == Size::Large && !Numbers::is_moving(count);
      heap_.store(count_address(heap_, Layout::Array, buffer),
                  has_become_large ? numbers_.moving() : numbers_.add(count, numbers_.constant(1)));
    }
    const size_t element = appends_one ? self_ - 1 : first_;
    if ((appends_one || name_.is_any({"append", "insert"})) && is_owned(element) &&
        call_.name.find("contentsOf") == npos) {
      heap_.store(heap_.address(buffer, Key::element(heap_.uncounted())), own(element));
    }
  }

  Walk& walk_;
  Heap& heap_;
  Numbers& numbers_;
  const LibraryCall& call_;
  const LibraryName name_;
  const FunctionType& type_;
  const size_t first_;  ///< The first argument that is a parameter, not a result.
  const size_t self_;
  std::vector<bool> is_settled_;  ///< The arguments that a model has consumed or filled.
  Outcome outcome_;
};

}  // namespace

std::optional<Outcome> model_library_call(Walk& walk, const LibraryCall& call) {
  return Models(walk, call).run();
}

bool library_call_may_mutate(const Instruction& instruction, std::string_view name) {
  return mutated_container(instruction) || LibraryName(name).mutates_a_copy();
}

bool is_iteration(const Instruction& instruction, std::string_view name) {
  const std::vector<Parameter>& parameters = instruction.callee_type().parameters;
  if (parameters.size() < 2 || !parameters[parameters.size() - 2].type.function()) return false;
  const LibraryName parts(name);
  const bool is_sequence =
      parts.type == "Sequence" || parts.type == "Collection" || parts.type == "_ArrayProtocol";
  return is_sequence &&
         parts.is_any({"forEach", "reduce", "map", "compactMap", "flatMap", "filter"});
}

bool library_call_has_effect(const Function& function) {
  const FunctionType& type = function.signature();
  const auto only_borrows = [](const Parameter& parameter) {
    return (parameter.convention == Convention::Unowned ||
            parameter.convention == Convention::Guaranteed) &&
           !parameter.type.function();
  };
  const auto is_plain = [](const Parameter& result) {
    return result.convention == Convention::Unowned;
  };
  // These are written to although they are only borrowed.
  const bool takes_memory = std::ranges::any_of(
      std::array{"Pointer", "_Native", "Buffer<"},
      [&](const char* name) { return function.type.text().find(name) != npos; });
  return has_specialized_closure(function.name) || takes_memory || !type.yields.empty() ||
         !std::ranges::all_of(type.arguments, only_borrows) ||
         !std::ranges::all_of(type.results, is_plain);
}

}  // namespace whittle::sil::lint
