#pragma once

#include <string>
#include <string_view>

/// SIL names a type that is declared inside a function as if it stood at the top level, and leaves
/// out its declaration. Such a type captures nothing, so it can be declared there.
namespace whittle::sil {

/// Whether a symbol in the SIL has the mark of a local type.
bool may_have_local_types(std::string_view sil);

/// The local types in what `swiftc -print-ast` prints, as top-level declarations without bodies.
std::string local_type_declarations(std::string_view ast);

}  // namespace whittle::sil
