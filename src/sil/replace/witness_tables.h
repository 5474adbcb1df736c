#pragma once

#include <vector>

#include "sil/replace/callees.h"
#include "sil/text/tables.h"

namespace whittle::sil {

/// swiftc's optimizer needs a conformance's table to specialize generic code for it. These are the
/// module's tables that it reads back rightly.
std::vector<TableText> readable_witness_tables(const Module& module);

/// The functions of those tables whose types one of `functions` names.
Names witnesses_for(const Module& module, const std::vector<TableText>& tables,
                    const Names& functions);

}  // namespace whittle::sil
