#pragma once

#include <string_view>

#include "sil/replace/resolution.h"

namespace whittle::sil {

/// Whether a function of the patch, with what only it brings along, calls through more tables and
/// closures than the one that swiftc has optimized with the whole module in view. That can cost
/// more than a buffer's copy saves.
bool is_more_indirect(std::string_view function, const Compilations& compilations);

}  // namespace whittle::sil
