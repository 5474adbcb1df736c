#pragma once

#include <vector>

#include "sil/autodiff/editing.h"

/// The steps of a walk for the types whose leaves cannot be changed where they lie. Each takes the
/// address of such a value and that of the cursor, and leaves the builder after its code.
namespace whittle::sil::autodiff {

void visit_lanes(Builder& builder, Value* address, Type vector, Value* cursor);
/// `walks` has the walk for each case's payload, or null.
void visit_payload(Builder& builder, Value* address, const Declaration& enumeration,
                   const std::vector<const Function*>& walks, Value* cursor);
/// The box of an indirect case may be shared, so this puts a new one in its place.
void visit_content(Builder& builder, Value* address, Type box, const Function& walk, Value* cursor);

}  // namespace whittle::sil::autodiff
