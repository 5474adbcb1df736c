#pragma once

#include <string_view>

#include "sil/lint/walk/heap.h"
#include "sil/lint/walk/numbers.h"
#include "sil/lint/walk/places.h"

/// Where the library's copy-on-write types keep their buffers, and how large those are.
namespace whittle::sil::lint {

struct Container {
  enum class Layout : uint8_t { Array, Hashed, ArraySlice, String, Substring, Data, DataSlice };

  std::string_view name;  ///< As users know it: `Dictionary` for `Dictionary._Variant` too.
  Layout layout;

  bool is_slice() const { return layout == Layout::ArraySlice || layout == Layout::Substring; }
  bool is_text() const { return layout == Layout::String || layout == Layout::Substring; }
};

/// Null for any other type.
const Container* container_named(std::string_view type_name);
/// The container whose methods are on the stack, where its test for uniqueness was inlined.
const Container* container_on(const Stack& stack);

/// The address of the reference to the buffer, within the container at `address`.
Term* buffer_address(Heap& heap, const Container& container, Term* address);

/// The address of the number of elements in an array's or a hashed container's buffer.
Term* count_address(Heap& heap, Container::Layout layout, Term* buffer);
/// That number, or null if the walk has not met it.
Term* count_of(const Term* buffer);
void forget_count(Term* buffer);

Size size_of_count(const Term* count);
Size size_of(const Term* buffer);

/// The regions of a dictionary's buffer are named as the pointers to them.
inline constexpr std::string_view kDictionaryKeys = "_rawKeys";
inline constexpr std::string_view kDictionaryValues = "_rawValues";
inline constexpr std::string_view kSetElements = "_rawElements";

}  // namespace whittle::sil::lint
