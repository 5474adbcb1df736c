#pragma once

#include <string>
#include <vector>

namespace whittle::cli {

/// One set of values for specialization constants.
struct Variant {
  /// Fit for a file name, and without a dot. It is empty for the one result of a plain command.
  std::string name;
  std::vector<std::string> assignments;  ///< Each is NAME_OR_ID=VALUE.
};

/// What a variants file stands for. It keeps the file's entries, and works a variant out on demand.
class Variants {
 public:
  struct Constant {
    std::string key;
    std::vector<std::string> values;
  };
  /// It stands for each way to choose one value for each constant.
  struct Entry {
    std::string name;
    std::vector<Constant> constants;  ///< In the order of the file. The last changes fastest.
    size_t first = 0;                 ///< The index of its first variant.
  };

  /// A command without variants still has one result, so this has one variant without a name.
  Variants() = default;
  /// Reads the JSON that docs/variants.md describes. Throws Error.
  explicit Variants(const std::string& path);

  bool are_given() const { return !entries_.empty(); }
  size_t size() const { return size_; }
  Variant operator[](size_t index) const;
  /// Without making its assignments.
  std::string name(size_t index) const;
  /// The names and ids of all constants, perhaps repeated.
  std::vector<std::string> keys() const;

 private:
  const Entry& entry_of(size_t index) const;
  void require_distinct_names(const std::string& path) const;

  std::vector<Entry> entries_;
  size_t size_ = 1;
};

/// "a/b.frag.spv" and "low" make "a/b.frag.low.spv". An empty name leaves the path as it is.
std::string variant_path(const std::string& path, const std::string& variant_name);

}  // namespace whittle::cli
