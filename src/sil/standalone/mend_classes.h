#pragma once

#include <string>
#include <string_view>

#include "sil/standalone/mend_declarations.h"

namespace whittle::sil {

/// Mends the vtables in `code`, which is all that follows the declarations, and their functions.
///
/// swiftc finds a class's deallocator by its mangled name, and silently does without one. A private
/// or local class is read back as an ordinary one, so its deallocator gets that name.
///
/// A vtable can only name a top-level class. That of a nested class goes if the class stands alone,
/// and its methods are called directly. Any vtable that would be misread gets a qualified name,
/// which swiftc refuses.
std::string mend_classes(std::string_view code, const DeclaredNames& names,
                         std::string_view module);

/// Whether an instruction in `code` names a method like that of the vtable entry `#C.run: …`.
bool is_dispatched(std::string_view entry, std::string_view code);

}  // namespace whittle::sil
