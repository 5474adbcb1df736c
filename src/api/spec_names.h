#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/request.h"

namespace whittle::api {

/// Looks through the modules of a batch for the specialization constants that are asked for by
/// name. One table of values may serve several stages, so a name is a mistake only if no module has
/// it.
class SpecNameSearch {
 public:
  explicit SpecNameSearch(const Request& request);

  /// Asks for the names in these NAME_OR_ID=VALUE too.
  void add(std::span<const std::string> assignments);
  bool is_done() const { return missing_.empty(); }
  /// Throws Error if the binary cannot be read.
  void look_in(std::string_view binary);
  const std::vector<std::string>& found() const { return found_; }

 private:
  void add_key(const std::string& key);

  const Request& request_;
  std::vector<std::string> missing_;
  std::vector<std::string> found_;
};

}  // namespace whittle::api
