#pragma once

#include <map>
#include <memory>
#include <string>

#include "sil/replace/frontend_job.h"
#include "sil/replace/llvm_text.h"
#include "sil/replace/patch.h"

namespace whittle::sil {

/// Why functions cannot be replaced, by their symbols.
using Causes = std::map<std::string, std::string, std::less<>>;

struct ReadBack {
  std::unique_ptr<LlvmModule> llvm;
  Causes refused;
};

/// Has swiftc compile functions of `module` from their text, and leaves out those that it refuses.
/// `declarations` is the compiled module, under a name that ends in `.sib`.
ReadBack read_back(const FrontendJob& job, const std::string& declarations, const Module& module,
                   PatchContents contents, const Arguments& flags);

}  // namespace whittle::sil
