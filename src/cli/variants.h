#pragma once

#include <string>
#include <vector>

namespace whittle::cli {

/// One set of values for specialization constants.
struct Variant {
  std::string name;                      ///< Fit for a file name, and without a dot.
  std::vector<std::string> assignments;  ///< Each is NAME_OR_ID=VALUE.
};

/// Reads the JSON list that docs/batches.md describes. Throws Error.
std::vector<Variant> read_variants(const std::string& path);

/// "a/b.frag.spv" and "low" make "a/b.frag.low.spv".
std::string variant_path(const std::string& path, const Variant& variant);

}  // namespace whittle::cli
