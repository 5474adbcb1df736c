#pragma once

#include <string>

#include "sil/replace/resolution.h"

namespace whittle::sil {

/// One module of LLVM IR with the chosen symbols. It exports just what the sources' does.
std::string link_llvm(const Compilations& compilations, const Resolution& resolution);

}  // namespace whittle::sil
